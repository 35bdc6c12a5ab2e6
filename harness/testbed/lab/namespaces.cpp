#include "harness/testbed/lab/namespaces.hpp"

#include <fmt/core.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "collectives/base/errors.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {
namespace {

void leave_namespaces() {
  constexpr int kinds = CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWPID;
  const uid_t user = geteuid();
  const gid_t group = getegid();
  // Inside a user namespace, root could no longer write to other users' folders.
  if (user == 0 && prctl(PR_CAPBSET_READ, CAP_NET_ADMIN) == 1 && unshare(kinds) == 0) {
    return;
  }
  checked(unshare(CLONE_NEWUSER | kinds), "make namespaces");
  write_file("/proc/self/setgroups", "deny");
  write_file("/proc/self/uid_map", fmt::format("0 {} 1", user));
  write_file("/proc/self/gid_map", fmt::format("0 {} 1", group));
}

void mount_private_folders() {
  checked(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make mounts private");
  checked(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr), "mount /proc");
  checked(mount("lab", lab_folder.c_str(), "tmpfs", 0, "mode=700"), "mount a private folder");
}

}  // namespace

void explain_refusal(const std::function<void()>& setup) {
  try {
    setup();
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format(
        "the lab cannot run on this machine ({}). It needs user and network namespaces, veth, "
        "bridge and tbf: see docs/testbeds.md. Without them, use `mpirun collbench run "
        "--speeds ...` or `collbench sim`",
        error.what()));
  }
}

int run_isolated(const std::function<int()>& body) {
  // A new PID namespace is for the children of the process that makes it, hence two children.
  return wait_for(pass_stop_signals_to(start_child([&] {
    explain_refusal(leave_namespaces);
    return wait_for(pass_stop_signals_to(start_child([&] {
      explain_refusal(mount_private_folders);
      return body();
    })));
  })));
}

std::string network_namespace_of(const std::string& host) {
  return fmt::format("{}/{}.net", lab_folder, host);
}

void become_host(const std::string& host) {
  checked(sethostname(host.data(), host.size()), "set a host name");
  for (const std::string kind : {"net", "uts"}) {
    const std::string kept = fmt::format("{}/{}.{}", lab_folder, host, kind);
    write_file(kept, "");
    checked(mount(("/proc/self/ns/" + kind).c_str(), kept.c_str(), nullptr, MS_BIND, nullptr),
            "keep a namespace");
  }
}

void add_host(const std::string& host) {
  const Descriptor network = open_for_reading("/proc/self/ns/net");
  const Descriptor name = open_for_reading("/proc/self/ns/uts");
  checked(unshare(CLONE_NEWNET | CLONE_NEWUTS), "make the namespaces of " + host);
  become_host(host);
  checked(setns(network.number(), CLONE_NEWNET), "leave " + host);
  checked(setns(name.number(), CLONE_NEWUTS), "leave " + host);
}

void in_network_of(const std::string& host, const std::function<void()>& work) {
  const Descriptor home = open_for_reading("/proc/thread-self/ns/net");
  checked(setns(open_for_reading(network_namespace_of(host)).number(), CLONE_NEWNET),
          "enter " + host);
  try {
    work();
  } catch (const std::exception&) {
    setns(home.number(), CLONE_NEWNET);
    throw;
  }
  checked(setns(home.number(), CLONE_NEWNET), "leave " + host);
}

}  // namespace collbench
