package dev.slipway.pools.plan;

import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Comparator;
import java.util.List;

/**
 * A Machine of the {@link Rack}, which follows its orders as the talos and inventory services do.
 */
final class Node {
  /** What a pool has asked of it. */
  record Ask(
      String zone,
      ObjectRef namedHost,
      Template template,
      PoolMembership.Orders orders,
      boolean mayReboot,
      HostPolicy care,
      boolean toLeave,
      int withdrawn) {}

  final String name;
  Ask ask;
  Server server;
  Template runs;
  PoolMembership.Orders done = PoolMembership.Orders.NONE;
  boolean deleting;
  int localVolumes;
  boolean booting;
  boolean onTrial;
  boolean approved;
  private HostPolicy told;
  private boolean away;
  private Sight.Obstacle obstacle = Sight.Obstacle.NONE;

  Node(String name) {
    this.name = name;
  }

  boolean works() {
    return runs != null && !away && !booting && !runs.bad() && server.fault == Server.Fault.NONE;
  }

  Sight sight(Sight.Verdict verdict) {
    return new Sight(
        deleting,
        new PoolMembership.Standing(
            done, told, List.of(), 0, localVolumes, ask.toLeave() && approved),
        works(),
        verdict,
        server == null ? null : server.view(),
        booting ? Sight.Obstacle.SILENT : onTrial ? Sight.Obstacle.ON_TRIAL : obstacle,
        "");
  }

  /** Takes one step, and says whether it still exists. */
  boolean step(List<Server> servers, List<String> log) {
    obstacle = Sight.Obstacle.NONE;
    if (deleting) {
      return !depart(log);
    }
    told = ask.care();
    if (server == null) {
      bind(servers);
    } else if (!done.equals(ask.orders()) && server.fault != Server.Fault.DEAD) {
      obey(log);
    }
    return true;
  }

  private void bind(List<Server> servers) {
    server =
        servers.stream()
            .filter(
                each ->
                    each.free()
                        && (ask.namedHost() != null
                            ? each.ref.equals(ask.namedHost())
                            : !each.setAside
                                && each.zone.equals(ask.zone())
                                && each.cpus >= ask.template().minCpus()))
            .min(Comparator.comparingInt(each -> each.cpus))
            .orElse(null);
    if (server == null) {
      obstacle = Sight.Obstacle.NO_HOST;
      return;
    }
    Rack.require(
        server.data == null || server.data.equals(name),
        "a member takes a host with another's data");
    server.holder = name;
    server.setAside = false;
  }

  private void obey(List<String> log) {
    Template next = ask.template();
    boolean images =
        runs == null || ask.orders().reimages() > Math.max(done.reimages(), ask.withdrawn());
    if (images && runs != null && localVolumes > 0 && !approved) {
      obstacle = Sight.Obstacle.NEEDS_APPROVAL;
      return;
    }
    boolean restarts = ask.orders().restarts() > done.restarts();
    if (!images
        && !restarts
        && runs.system() == next.system()
        && runs.quirk() == next.quirk()
        && !away) {
      if (server.fault == Server.Fault.NONE) {
        finish("refresh", log);
      }
    } else if (!images && !restarts && !ask.mayReboot()) {
      obstacle = Sight.Obstacle.NEEDS_REBOOT;
    } else if (!away) {
      away = true;
    } else {
      Rack.require(
          !images || told.keepsDisks() || server.data == null, "an imaging erases a stateful disk");
      if (server.fault == Server.Fault.HUNG || (images && server.fault == Server.Fault.CORRUPT)) {
        server.fault = Server.Fault.NONE;
      }
      Rack.require(images || runs.image() == next.image(), "a new image is not written");
      finish(runs == null ? "create" : images ? "reimage" : "reboot", log);
    }
  }

  private void finish(String deed, List<String> log) {
    away = false;
    runs = ask.template();
    done = ask.orders();
    log.add(deed + " " + name);
  }

  private boolean depart(List<String> log) {
    if (server == null) {
      return true;
    }
    if (!away || (server.fault == Server.Fault.DEAD && told.setAside() == null)) {
      away = true;
      return false;
    }
    Rack.require(told.keepsDisks() || server.data == null, "a release erases a stateful disk");
    if (told.eraseDisks()) {
      server.data = null;
    }
    server.setAside = told.setAside() != null || (told.keepsDisks() && !told.eraseDisks());
    server.holder = null;
    log.add("delete " + name);
    return true;
  }
}
