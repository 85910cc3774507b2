# The nightly job as a Databricks Asset Bundle. docs/notebooks.md says how to deploy it.
bundle:
  name: mcn
  databricks_cli_version: ">= 0.227.0"  # the first with sync.paths

# By default a deploy uploads every file that git does not ignore. The code travels as the wheel.
sync:
  paths:
    - notebooks

variables:
  volume:
    description: Holds the model, the dumps, the scores, the digest and the report.
    default: /Volumes/main/mcn/data
  config:
    description: A YAML file of settings, or nothing.
    default: ""
  node_type:
    description: A node type of your cloud, with 4 GB or more for each core.
  workers:
    default: 2
  secret_scope:
    description: The scope whose key `author-secret` hashes the authors.
    default: mcn

artifacts:
  mcn:
    type: whl
    path: .
    build: python3 -m pip wheel --no-deps --wheel-dir dist .

resources:
  jobs:
    nightly:
      name: mcn nightly
      max_concurrent_runs: 1
      schedule:
        quartz_cron_expression: 0 0 3 * * ?
        timezone_id: UTC
      job_clusters:
        - job_cluster_key: scoring
          new_cluster:
            spark_version: 17.3.x-scala2.13  # notebooks/requirements.txt is for this runtime
            node_type_id: ${var.node_type}
            num_workers: ${var.workers}
            data_security_mode: SINGLE_USER
            spark_env_vars:
              MCN_AUTHOR_SECRET: "{{secrets/${var.secret_scope}/author-secret}}"
      tasks:
        - task_key: score
          job_cluster_key: scoring
          # A run that was killed is safe to repeat once its lock, of scoring.lock_minutes, has run out.
          max_retries: 1
          min_retry_interval_millis: 900000
          libraries:
            - requirements: ./notebooks/requirements.txt
            - whl: ./dist/*.whl
          notebook_task:
            notebook_path: ./notebooks/2_score.py
            base_parameters:
              model: ${var.volume}/training/model
              posts: ${var.volume}/dumps
              scores: ${var.volume}/scores
              digest: ${var.volume}/digest.html
              report: ${var.volume}/report.html
              config: ${var.config}

targets:
  dev:
    default: true
    mode: development
  prod:
    mode: production
    workspace:
      root_path: /Workspace/Users/${workspace.current_user.userName}/.bundle/${bundle.name}/${bundle.target}
