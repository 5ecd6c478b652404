package dev.slipway.chaos.workload;

import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Grows a pool, puts a volume on the newest member and shrinks the pool, has a member restarted,
 * and hangs one for the pool to heal.
 */
record WorkerPoolScenario(ChaosUser user) implements UserScenario {
  private static final ResourceKey POOL = ChaosUser.key(Kinds.MACHINE_POOL, "edge-worker");

  /** The pool must not take the host of the control plane that comes and goes. */
  private static final List<String> HOSTS = List.of("host-4", "host-5", "host-6", "host-7");

  @Override
  public void begin() {
    for (String host : HOSTS) {
      user.site()
          .patchHost("kubectl", host, "{\"metadata\": {\"labels\": {\"role\": \"worker\"}}}");
    }
    user.apply(ChaosUser.template("pool.yaml", Map.of()));
  }

  @Override
  public void round(int number) {
    switch (number % 3) {
      case 1 -> {
        resize(3);
        new LocalVolume(user).moveTo(newestMember(), "data-" + number);
        user.journal().add(new UserEvent.MemberMayGo(Instant.now()));
        resize(2);
      }
      case 2 -> hangAMember();
      default -> user.act(ChaosUser.key(Kinds.MACHINE, firstMember("name")), "restart");
    }
    user.awaitReady(POOL);
  }

  private void resize(int size) {
    user.change(POOL, spec -> spec.put("targetSize", size));
    user.await(POOL, "to have " + size + " members", pool -> pool.ready() && members(pool) == size);
  }

  private void hangAMember() {
    String host = firstMember("host");
    // A reboot cures it, but a pool whose reboot is held up for long may replace the member.
    user.journal().add(new UserEvent.MemberMayGo(Instant.now()));
    user.site().simulator("POST", "/hosts/" + host + "/break/hang", "");
    Eventually.until(
        host + " to be healed", () -> !user.site().simulator("GET", "/hosts", "").contains("hang"));
  }

  /** The one that a shrink would take, if it held nothing. */
  private Resource newestMember() {
    return Eventually.get("the Machines", () -> user.gateways().list(Kinds.MACHINE)).stream()
        .filter(machine -> machine.metadata().name().startsWith(POOL.name()))
        .filter(machine -> !machine.metadata().deleting())
        .max(Comparator.comparing(machine -> machine.metadata().creationTimestamp()))
        .orElseThrow();
  }

  private String firstMember(String field) {
    return user.find(POOL).orElseThrow().status().details().at("/members/0/" + field).asText();
  }

  private static int members(Resource pool) {
    return pool.status().details().path("members").size();
  }
}
