#pragma once

#include <functional>
#include <string>

namespace collbench {

// The lab's private files live in memory, mounted over this folder of its own /proc. Mounting
// over /tmp, /run or /dev/shm would hide the user's files, and a new folder could be left behind.
inline const std::string lab_folder = "/proc/bus";

// Runs `body` as root and first process of new network, mount, host name, IPC and PID namespaces,
// and returns its status. The kernel takes all of it down when `body` or the caller ends.
int run_isolated(const std::function<int()>& body);

// Makes a network and a host name for `host`, kept in lab_folder as HOST.net and HOST.uts.
void add_host(const std::string& host);
// Keeps the namespaces that this process is in as those of `host`.
void become_host(const std::string& host);
std::string network_namespace_of(const std::string& host);
// Runs `work` in the network of `host`, on this thread.
void in_network_of(const std::string& host, const std::function<void()>& work);

// Calls `setup`, and turns its failure into an InputError that says what else the user can do.
void explain_refusal(const std::function<void()>& setup);

}  // namespace collbench
