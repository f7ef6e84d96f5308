---
groups:
  - name: xpuci
    rules:
      - alert: XpuciCardUnhealthy
        expr: xpuci_card_healthy == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Card {{ $labels.card }} of {{ $labels.instance }} failed a check. `xpuci status` says which.
      - alert: XpuciCheckCannotRun
        expr: xpuci_check_could_not_run == 1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The check of runner {{ $labels.runner }} cannot run. No card is blamed. `xpuci status` says why.
      - alert: XpuciRunnerOffline
        # Summed, so that a runner which flaps between these states keeps one timer.
        expr: sum without (state) (xpuci_runner_state{state=~"quarantined|retrying|connecting|stopped"}) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: Runner {{ $labels.runner }} is offline. `xpuci status` says why.
      - alert: XpuciRunnerKeepsLosingGitHub
        # Where sessions work and polls fail, each new listener counts as listening for the minutes until it complains.
        expr: increase(xpuci_lost_contact_total[1h]) >= 3
        labels: { severity: critical }
        annotations:
          summary: Runner {{ $labels.runner }} connects, and then its polls fail. Check the proxy and GitHub's status.
      - alert: XpuciRunnerUpdateFailed
        expr: xpuci_runner_update_failed == 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: Runner {{ $labels.runner }} cannot update itself, and will get no jobs. `xpuci status` says why.
      - alert: XpuciJobNotAdmitted
        expr: increase(xpuci_jobs_total{result="unadmitted"}[1h]) > 0
        labels: { severity: critical }
        annotations:
          summary: The hook of runner {{ $labels.runner }} failed to stop a job that was not admitted. See its journal.
      - alert: XpuciRunnerDrainedForLong
        expr: xpuci_runner_state{state="drained"} == 1
        for: 12h
        labels: { severity: warning }
        annotations:
          summary: Runner {{ $labels.runner }} has been drained for 12 hours.
      - alert: XpuciCheckStale
        expr: time() - xpuci_last_check_timestamp_seconds > 3600 and ignoring (state) xpuci_runner_state{state="listening"}
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Runner {{ $labels.runner }} listens, and has not been checked for an hour.
      - alert: XpuciJobsInterrupted
        expr: increase(xpuci_jobs_total{result="interrupted"}[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: Runner {{ $labels.runner }} lost a job to a crash or a power cut.
