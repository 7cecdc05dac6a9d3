#!/bin/sh
# Renders a film on a real Slurm of one node, on loopback. It runs as root, and needs slurm-wlm, munge and ffmpeg.
set -eu
flyby=$(cd "$(dirname "$0")/.." && pwd)/target/debug/flyby
work=$(mktemp -d)
daemons=
trap 'kill $daemons 2>/dev/null || true; wait; rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

free_port() { node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => (console.log(`${s.address().port}`), s.close()))'; }
await() {
  for _ in $(seq 240); do
    if eval "$1"; then return; fi
    sleep 0.5
  done
  echo "gave up waiting for: $1" >&2
  tail ./*.log >&2
  exit 1
}

export SLURM_CONF="$work/slurm.conf"
cat >slurm.conf <<END
ClusterName=flyby
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
mkdir state spool
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged -F --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
  --seed-file="$work/munge.seed" >munged.log 2>&1 &
daemons=$!
await '[ -S munge.socket ]'
# Both listen on the address of the host's name, which here is made loopback.
for daemon in "slurmctld -D" "slurmd -D -N localhost"; do
  $daemon >"${daemon%% *}.log" 2>&1 &
  daemons="$! $daemons"
done
await '[ "$(sinfo -h -o %t 2>/dev/null)" = idle ]'

printf 'size 160 90\nshot one 50\ndisc (* 10 frame)\n' >"a film.fly"
"$flyby" farm "a film.fly" --out "the frames" --shards 3 --video film.mp4
await '[ -z "$(squeue -h)" ]'
cat "the frames/.flyby/finish.txt"
"$flyby" render "a film.fly" --out clean
diff -r --exclude=.flyby clean "the frames"
[ "$(ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 film.mp4)" = 50 ]

# A shard that fails must not leave the last job waiting, or let it pass.
printf 'size 16 9\nshot one 4\ndisc (if (= frame 1) unknown 9)\n' >broken.fly
"$flyby" farm broken.fly --out broken --shards 2 --video broken.mp4
await '[ -z "$(squeue -h)" ]'
grep -q unknown broken/.flyby/finish.txt
[ ! -e broken.mp4 ]
echo "Slurm: passed"
