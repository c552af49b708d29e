#!/usr/bin/env bash
# Runs SCRIPT on CONFIG in PROCESSES ranks per machine: one per GPU, or on CPUs if there is none.
# For several machines, set NNODES, NODE_RANK, MASTER_ADDR and PORT on each.
set -eu
script=$1 config=${2:?give a config} processes=${3:?give the number of processes}
shift 3
exec python -m torch.distributed.run --nproc_per_node "$processes" \
  --nnodes "${NNODES:-1}" --node_rank "${NODE_RANK:-0}" \
  --master_addr "${MASTER_ADDR:-127.0.0.1}" --master_port "${PORT:-29500}" \
  "$(dirname "$0")/$script" "$config" "$@" --launcher pytorch
