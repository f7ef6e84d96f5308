#!/bin/bash
# Stands before docker on a job's PATH. It labels what the job creates, so that the clean-up finds that and no more,
# and it turns the CDI device xpuci.io/gpu=own into this runner's.
real=$(PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin command -v docker) || exit 127

before=()
while (($#)); do
    word=$1
    before+=("$word")
    shift
    case $word in
    -H | --host | -c | --context | -l | --log-level | --config | --tlscacert | --tlscert | --tlskey)
        before+=("$1")
        shift
        ;;
    -* | container | network) ;;
    run | create)
        device=xpuci.io/gpu
        exec "$real" "${before[@]}" --label "xpuci.runner=$XPUCI_RUNNER" "${@/%"$device=own"/$device=$XPUCI_RUNNER}"
        ;;
    *) break ;;
    esac
done
exec "$real" "${before[@]}" "$@"
