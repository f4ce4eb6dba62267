#!/bin/busybox sh
# The first process of the guest. Its results leave as an archive on the second serial port.
/bin/busybox --install -s /bin
export PATH=/bin
mkdir -p /proc /sys /dev /tmp /etc /out
mount -t proc none /proc
mount -t sysfs none /sys
mount -t devtmpfs none /dev
mount -t cgroup2 none /sys/fs/cgroup
mount -t tracefs none /sys/kernel/tracing
echo 'user:x:1000:1000::/:/bin/sh' >/etc/passwd
chmod 777 /out
cd /out || exit

# Usage: record NAME ARGUMENT...
record() {
  name=$1
  shift
  callscope sample -F 200 -o "$name.prof" "$@" >/dev/null 2>"$name.log"
}

echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/inside
taskset 1 workloads 999999 split >/dev/null &
first=$!
taskset 2 workloads 999999 huge_frame >/dev/null &
second=$!
echo $second >/sys/fs/cgroup/inside/cgroup.procs
record all -a -- sh -c 'sleep 0.3; workloads 200 threads'
record cpu -C 0 -d 0.5
record cgroup --cgroup inside -d 0.5
callscope top -F 200 --by process --interval 0.5 --iterations 1 >top.log 2>&1
kill $first $second

insmod /brd.ko rd_size=16384
record module -F 1000 -- dd if=/dev/zero of=/dev/ram0 bs=1M count=16 oflag=direct
callscope sample -o tracepoint.prof -e syscalls:sys_enter_getppid -c 10 -- taskset 1 workloads 0 system_calls

# Debian's kernel forbids perf events to ordinary users.
su user -c 'callscope sample -o user.prof -- workloads 300 split' 2>user.log
su user -c 'callscope sample -a -d 1' 2>refused.log

stty -F /dev/ttyS1 raw
tar c . >/dev/ttyS1
poweroff -f
