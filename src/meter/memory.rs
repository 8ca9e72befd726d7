//! How much memory the process may have, and how much it has.

use std::path::Path;
use std::sync::LazyLock;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// What the system allows this process, in bytes.
#[derive(Debug, PartialEq)]
pub(super) struct Allowance {
    /// The machine's memory, or the least that a control group around the process allows.
    pub resident: u64,
    /// The lesser of `ulimit -v` and `ulimit -d`, past which an allocation aborts the process.
    pub mapped: u64,
}

pub(super) static ALLOWANCE: LazyLock<Allowance> = LazyLock::new(|| {
    let mut system = System::new();
    system.refresh_memory();
    Allowance::read(Path::new("/"), system.total_memory())
});

impl Allowance {
    /// Reads Linux's files under `root`. A file that is not there sets no limit.
    fn read(root: &Path, machine: u64) -> Self {
        let read = |path: &Path| std::fs::read_to_string(root.join(path)).unwrap_or_default();
        let mut resident = machine;
        for line in read(Path::new("proc/self/cgroup")).lines() {
            let (mount, files, group): (_, &[_], _) = match Vec::from_iter(line.splitn(3, ':'))[..]
            {
                [_, "", group] => ("sys/fs/cgroup", &["memory.max", "memory.high"], group),
                [_, controllers, group]
                    if controllers.split(',').any(|controller| controller == "memory") =>
                {
                    ("sys/fs/cgroup/memory", &["memory.limit_in_bytes"], group)
                }
                _ => continue,
            };
            for group in Path::new(group.trim_start_matches('/')).ancestors() {
                let limit = |file| read(&Path::new(mount).join(group).join(file)).trim().parse();
                resident = files.iter().flat_map(limit).fold(resident, u64::min);
            }
        }
        let limits = read(Path::new("proc/self/limits"));
        let soft = |name| limits.split_once(name)?.1.split_whitespace().next()?.parse().ok();
        let mapped = ["Max address space", "Max data size"].into_iter().filter_map(soft).min();
        Self { resident, mapped: mapped.unwrap_or(u64::MAX) }
    }
}

/// What the process has now, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub resident: u64,
    pub mapped: u64,
}

impl Usage {
    pub fn now(system: &mut System) -> Self {
        let Ok(pid) = sysinfo::get_current_pid() else { return Self::default() };
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        let of = |process: &sysinfo::Process| Self {
            resident: process.memory(),
            mapped: process.virtual_memory(),
        };
        system.process(pid).map(of).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowance(files: &[(&str, &str)]) -> Allowance {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Allowance::read(root.path(), 1000)
    }

    #[test]
    fn the_tightest_group_around_the_process_sets_the_limit() {
        assert_eq!(allowance(&[]), Allowance { resident: 1000, mapped: u64::MAX });
        let second = [
            ("proc/self/cgroup", "0::/slurm/job_7/task_0\n"),
            ("sys/fs/cgroup/slurm/memory.max", "900\n"),
            ("sys/fs/cgroup/slurm/job_7/memory.max", "300\n"),
            ("sys/fs/cgroup/slurm/job_7/task_0/memory.max", "max\n"),
            ("sys/fs/cgroup/slurm/job_8/memory.max", "100\n"),
        ];
        assert_eq!(allowance(&second).resident, 300);
        let first = [
            ("proc/self/cgroup", "5:cpu:/other\n4:blkio,memory:/job\n0::/\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "400\n"),
            ("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "100\n"),
        ];
        assert_eq!(allowance(&first).resident, 400);
    }

    #[test]
    fn the_soft_resource_limit_counts() {
        let limits =
            "Max data size  unlimited  unlimited  bytes\nMax address space  500  700  bytes\n";
        assert_eq!(allowance(&[("proc/self/limits", limits)]).mapped, 500);
    }
}
