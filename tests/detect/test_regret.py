from core.detect.rethinking import doubts_the_design

REGRETS = """\
Redis was a bad call
why did we ever pick Angular
I think the monorepo was a mistake
we should never have picked Mongo
I regret going with GraphQL
regret going with `celery` tbh
honestly kafka was a mistake
Going with a single table was a huge mistake
I'm starting to regret choosing Dynamo
we shouldn't have gone with websockets
we never should have switched to gRPC
we should've gone with Postgres
wish we'd never adopted Tailwind
I wish we hadn't picked SQLite
the message queue was probably the wrong choice
Polling wasn't the right call
S3 turned out to be a poor fit
it was a mistake to go with Lambda
we made the wrong call on caching
I regret not going with Postgres
No, Mongo was a terrible idea
I don't think Redis was the right call
Redis isn't a bad tool, but we should never have picked it for this
nothing works and redis was a bad call
not gonna lie redis was a bad call
"""
OTHER_TALK = """\
Redis was a good call
zero regret going with Go
that was a bad move by the goalie
the revert was a mistake
Redis wasn't a bad call
Redis was not a bad choice at all
I don't think Redis was a bad call
I don't regret going with GraphQL
never regretted picking Postgres
no regrets going with Postgres
we should have picked Postgres sooner
I regret not switching to Vite years ago
kafka was not a mistake
kafka wasn't a mistake
kafka was no mistake
I thought Redis was a bad call but it works great
if Redis was a bad call we'll know by Monday
do you regret going with Mongo?
that commit was a mistake
sorry, that was a mistake
skipping lunch was a bad call
staying up late was a bad idea
Mongo would have been a bad call
glad we went with Postgres
the decision wasn't a bad call
I don't think kafka was a mistake
nobody thinks kafka was a mistake
there is a mistake in line 4
this is the wrong call to the API
the crash was a bad call to free()
we won't regret going with Postgres
I can't say I regret picking it
isn't Redis the right call?
> Redis was a bad call
I never said we should have picked Mongo
not using Mongo was the right call
Redis was anything but a bad call
Redis is the least bad choice
the bug was in the wrong call
here is a common mistake
"""


def test_regret_of_a_choice_is_a_doubt_whatever_was_chosen():
    assert [one for one in REGRETS.splitlines() if not doubts_the_design(one)] == []


def test_denials_praise_and_everyday_slips_are_no_doubt():
    assert [one for one in OTHER_TALK.splitlines() if doubts_the_design(one)] == []
