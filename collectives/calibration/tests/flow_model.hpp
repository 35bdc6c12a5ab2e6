#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "collectives/base/random.hpp"
#include "collectives/calibration/flow_probe.hpp"
#include "collectives/calibration/racks/network_map.hpp"

namespace collbench {

// A network whose links are shared max-min fairly, weighted by what each flow has in flight.
class FlowModel : public FlowProbe {
 public:
  // A limit that is no link of the tree, on the flows that it applies to.
  struct Limit {
    double mbit;
    std::function<bool(const Flow&)> applies;
  };

  FlowModel(NetworkMap map, std::uint64_t seed) : truth{std::move(map)}, random_{seed} {}

  NetworkMap truth;
  std::vector<Limit> limits;
  double max_flow_mbit = unlimited_mbit;
  bool shares_cores = false;
  // Each flow is off by up to this share, and one round in `stall_every` loses a third.
  double noise = 0.03;
  int stall_every = 50;
  int rounds = 0;

  bool nodes_share_cores() const override { return shares_cores; }

  std::vector<double> run(const Flows& flows) override {
    ++rounds;
    std::vector<double> mbit = fair_rates(flows);
    const double stall = random_.below(stall_every) == 0 ? 0.67 : 1;
    for (double& rate : mbit) {
      rate *= stall * (1 + noise * (1.3 * random_.fraction() - 1));
    }
    return mbit;
  }

 private:
  struct Resource {
    double left;
    std::vector<std::size_t> users;
  };

  std::vector<Resource> resources_of(const Flows& flows) {
    const Topology tree = truth.topology();
    std::vector<Resource> resources;
    for (PortId port = 0; port < tree.port_count(); ++port) {
      resources.push_back({tree.rate_of_port(port).mbit()});
    }
    for (const Limit& limit : limits) {
      resources.push_back({limit.mbit * (1 + 2 * noise * (2 * random_.fraction() - 1))});
    }
    for (std::size_t i = 0; i < flows.size(); ++i) {
      tree.each_port(flows[i].from, flows[i].to,
                     [&](PortId port) { resources[port].users.push_back(i); });
      for (std::size_t limit = 0; limit < limits.size(); ++limit) {
        if (limits[limit].applies(flows[i])) {
          resources[tree.port_count() + limit].users.push_back(i);
        }
      }
      resources.push_back({max_flow_mbit, {i}});
    }
    std::erase_if(resources, [](const Resource& resource) { return resource.users.empty(); });
    return resources;
  }

  // The resource that fills first fixes the rates of its users, until all have one.
  std::vector<double> fair_rates(const Flows& flows) {
    const std::vector<Resource> resources = resources_of(flows);
    std::vector<double> mbit(flows.size(), -1);
    while (true) {
      const Resource* first = nullptr;
      double lowest = 0;
      for (const Resource& resource : resources) {
        double left = resource.left;
        double weight = 0;
        for (const std::size_t user : resource.users) {
          left -= std::max(mbit[user], 0.0);
          weight += mbit[user] < 0 ? flows[user].expected_mbit : 0;
        }
        if (weight > 0 && (first == nullptr || left / weight < lowest)) {
          first = &resource;
          lowest = std::max(left / weight, 0.0);
        }
      }
      if (first == nullptr) {
        return mbit;
      }
      for (const std::size_t user : first->users) {
        mbit[user] = mbit[user] < 0 ? lowest * flows[user].expected_mbit : mbit[user];
      }
    }
  }

  Random random_;
};

}  // namespace collbench
