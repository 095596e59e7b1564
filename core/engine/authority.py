"""Who may answer a checkpoint. Checked at the moment of each answer, and nowhere else."""

from core.engine import display, messages, records
from core.engine.transaction import Tx
from core.model.checkpoints import PASSING, Ask, Option
from core.model.people import Person, platform_of
from core.model.terms import may_be_group
from core.store.tables import Checkpoint, Topic


def may_choose(tx: Tx, checkpoint: Checkpoint, option: Option, person: Person) -> bool:
    ask = records.ask_of(checkpoint)
    audience = option.audience or ask.audience
    is_owner = person.id == checkpoint.owner
    if person.is_bot or platform_of(person.id) != platform_of(checkpoint.channel):
        return False
    if is_owner and not ask.self_approval and option.status in PASSING:
        return False
    if audience == "anyone" or (audience == "listed" and not ask.approvers):
        return True
    if audience == "owner" and checkpoint.owner:
        return is_owner
    if audience in ("team", "participants") and is_owner:
        return True
    if audience == "participants":
        topic = tx.one(Topic, checkpoint.topic_id)
        if messages.took_part(tx, topic, person.id):
            return True
    return _is_decider(tx, checkpoint, ask, person)


def _is_decider(tx: Tx, checkpoint: Checkpoint, ask: Ask, person: Person) -> bool:
    listed = [approver.id for approver in display.approvers_now(checkpoint, ask)]
    if person.id in listed and not ask.narrowed:
        return True
    groups = [approver for approver in listed if may_be_group(approver)]
    if ask.approvers and not groups and person.id not in listed:
        return False
    standing = tx.known.standing(person.id, checkpoint.channel, groups)
    is_listed = person.id in listed or not standing.groups.isdisjoint(groups)
    if ask.narrowed:
        return is_listed and standing.may_decide
    return is_listed or (standing.may_decide and not ask.approvers)
