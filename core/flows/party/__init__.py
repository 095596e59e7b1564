"""Party: three personas, picked for the subject, look at a design."""

from core.flows.party.aside import opinions
from core.flows.party.debate import CUT, PartyDebate, ask_model, hear
from core.flows.party.panel import Seat, introduce, pick

__all__ = ["CUT", "PartyDebate", "Seat", "ask_model", "hear", "introduce", "opinions", "pick"]
