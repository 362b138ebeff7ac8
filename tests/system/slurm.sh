#!/bin/bash
# slurm.sh FOLDER COMMAND...: run a command beside a one-node Slurm, whose state lies in FOLDER.
# Needs root, and Debian's slurm-wlm, munge and iproute2. The cluster has a network of its own with
# only a loopback device, and ends with the command.
set -euo pipefail
if [ -z "${SLURM_CONF:-}" ]; then
  mkdir -p "$1"
  SLURM_CONF=$(realpath "$1")/slurm.conf exec unshare --net bash "$0" "$@"
fi
home=$(dirname "$SLURM_CONF")
shift

ip link set lo up
ip address add 127.0.0.2/8 dev lo # name lookups want an address besides 127.0.0.1

mkdir -p "$home"/{bin,spool,state}
echo CgroupPlugin=cgroup/v1 >"$home/cgroup.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0
ProctrackType=proctrack/linuxproc
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
MailProg=/bin/true
MinJobAge=3600
CONF

# Snakemake clears SLURM_* before it starts a job's step.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$home/bin/srun"
chmod +x "$home/bin/srun"
export PATH=$home/bin:$PATH

trap 'kill $(jobs -p); wait' EXIT
mungekey --create --force --keyfile "$home/munge.key"
munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
  --pid-file "$home/munged.pid" --seed-file "$home/munged.seed" &>"$home/munged.log" &
timeout 10 sh -c "until [ -S '$home/munge.socket' ]; do sleep 0.1; done"
slurmctld -D &>"$home/slurmctld.log" &
slurmd -D &>"$home/slurmd.log" &
timeout 60 sh -c 'until sinfo --noheader --format %t | grep -qx idle; do sleep 0.5; done'

"$@"
