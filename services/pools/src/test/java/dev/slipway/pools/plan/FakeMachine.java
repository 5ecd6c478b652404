package dev.slipway.pools.plan;

import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Comparator;
import java.util.List;

/**
 * A Machine of the {@link FakeRack}, which follows its orders as the talos and inventory services
 * do.
 */
final class FakeMachine {
  /** What a pool has asked of it. */
  record Ask(
      String zone,
      ObjectRef namedHost,
      FakeTemplate template,
      PoolMembership.Orders orders,
      boolean mayReboot,
      HostPolicy care,
      boolean toLeave,
      int withdrawn) {}

  final String name;
  Ask ask;
  FakeHost server;
  FakeTemplate runs;
  PoolMembership.Orders done = PoolMembership.Orders.NONE;
  boolean deleting;
  int localVolumes;
  boolean booting;
  boolean onTrial;
  boolean approved;
  private HostPolicy told;
  private boolean away;
  private MemberObservation.Blocker obstacle = MemberObservation.Blocker.NONE;

  FakeMachine(String name) {
    this.name = name;
  }

  boolean works() {
    return runs != null && !away && !booting && !runs.bad() && server.fault == FakeHost.Fault.NONE;
  }

  MemberObservation observed(MemberObservation.ProbeState verdict) {
    return new MemberObservation(
        deleting,
        new PoolMembership.Standing(
            done, told, List.of(), 0, localVolumes, ask.toLeave() && approved),
        works(),
        verdict,
        server == null ? null : server.view(),
        booting
            ? MemberObservation.Blocker.SILENT
            : onTrial ? MemberObservation.Blocker.ON_TRIAL : obstacle,
        "");
  }

  /** Takes one step, and says whether it still exists. */
  boolean step(List<FakeHost> servers, List<String> log) {
    obstacle = MemberObservation.Blocker.NONE;
    if (deleting) {
      return !depart(log);
    }
    told = ask.care();
    if (server == null) {
      bind(servers);
    } else if (!done.equals(ask.orders()) && server.fault != FakeHost.Fault.DEAD) {
      obey(log);
    }
    return true;
  }

  private void bind(List<FakeHost> servers) {
    server =
        servers.stream()
            .filter(
                each ->
                    each.free()
                        && (ask.namedHost() != null
                            ? each.ref.equals(ask.namedHost())
                            : !each.setAside
                                && each.zone.equals(ask.zone())
                                && each.cpus >= ask.template().minCpus()
                                && each.view().admitsRootDisk(ask.template().revision())))
            .min(Comparator.comparingInt(each -> each.cpus))
            .orElse(null);
    if (server == null) {
      obstacle = MemberObservation.Blocker.NO_HOST;
      return;
    }
    FakeRack.require(
        server.data == null || server.data.equals(name),
        "a member takes a host with another's data");
    server.holder = name;
    server.setAside = false;
  }

  private void obey(List<String> log) {
    FakeTemplate next = ask.template();
    boolean images =
        runs == null || ask.orders().reimages() > Math.max(done.reimages(), ask.withdrawn());
    if (images && runs != null && localVolumes > 0 && !approved) {
      obstacle = MemberObservation.Blocker.NEEDS_APPROVAL;
      return;
    }
    boolean restarts = ask.orders().restarts() > done.restarts();
    if (!images
        && !restarts
        && runs.system() == next.system()
        && runs.quirk() == next.quirk()
        && !away) {
      if (server.fault == FakeHost.Fault.NONE) {
        finish("refresh", log);
      }
    } else if (!images && !restarts && !ask.mayReboot()) {
      obstacle = MemberObservation.Blocker.NEEDS_REBOOT;
    } else if (!away) {
      away = true;
    } else {
      FakeRack.require(
          !images || told.keepsDisks() || server.data == null, "an imaging erases a stateful disk");
      if (server.fault == FakeHost.Fault.HUNG
          || (images && server.fault == FakeHost.Fault.CORRUPT)) {
        server.fault = FakeHost.Fault.NONE;
      }
      FakeRack.require(images || runs.image() == next.image(), "a new image is not written");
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
    if (!away || (server.fault == FakeHost.Fault.DEAD && told.setAside() == null)) {
      away = true;
      return false;
    }
    FakeRack.require(told.keepsDisks() || server.data == null, "a release erases a stateful disk");
    if (told.eraseDisks()) {
      server.data = null;
    }
    server.setAside = told.setAside() != null || (told.keepsDisks() && !told.eraseDisks());
    server.holder = null;
    log.add("delete " + name);
    return true;
  }
}
