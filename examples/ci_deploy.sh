#!/bin/sh
# A CI step that deploys only once people approve:
#
#     sh examples/ci_deploy.sh ./deploy.sh production
#
# The job sets UNCIRCLE_URL, UNCIRCLE_TOKEN and COMMIT. The checkpoint `prod-deploy` is in
# examples/uncircle.toml, on the server, where the job cannot loosen it.
#
# With the key, a job that is run again finds the same card, and one that has deployed already is
# refused. It exits with the deploy's own code, or 3 if rejected, or 5 if nobody has answered yet.
set -eu

exec uncircle run \
    --name prod-deploy \
    --title "Deploy $COMMIT to production?" \
    --details "Asked by the CI job for $COMMIT." \
    --key "deploy-$COMMIT" \
    --wait "${WAIT:-30m}" \
    -- "$@"
