package dev.slipway.talos.decide;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random changes, orders and faults. {@link ModelMachine} and {@link ModelCluster} check each call,
 * and this that all ends well.
 */
class HistoriesTest {
  private static final List<String> SECTIONS = List.of("labels", "env", "network");

  static IntStream seeds() {
    return IntStream.range(0, 250);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noNodeGoesDownUndrainedOutOfTurnOrWithDataAndAllEndUpToDate(int seed) {
    Random random = new Random(seed);
    ModelCluster site = new ModelCluster(5);
    if (seed >= 150) {
      site.makeExisting(() -> ModelServer.config(random.nextInt(3) == 0 ? "env" : "labels", 0));
    }
    site.faults = () -> random.nextInt(12) == 0;
    for (ModelMachine machine : site.machines.values()) {
      machine.server.boot = Duration.ofSeconds(random.nextInt(8) == 0 ? 900 : 40);
      machine.server.pull = Duration.ofSeconds(random.nextInt(4) == 0 ? 200 : 0);
    }
    for (int event = 0; event < 25; event++) {
      if (seed >= 150) {
        disturbExisting(site, random);
      }
      disturb(site, random, event);
      site.run(Duration.ofSeconds(random.nextInt(120)));
    }

    site.faults = () -> false;
    site.apiAnswers = true;
    site.change(() -> site.config = ModelServer.config("labels", 99));
    for (int tick = 0; tick < 5000 && (tick < 5 || !isAtRest(site)); tick++) {
      site.machines.values().forEach(HistoriesTest::mend);
      site.tick();
    }

    assertThat(site.machines.values())
        .allSatisfy(
            machine -> {
              ModelServer server = machine.server;
              assertThat(machine.reason())
                  .as("%s after %s", server.name, server.calls)
                  .isEqualTo("Ready");
              assertThat(List.of(server.version, server.config, server.cordoned, machine.deleting))
                  .as(server.name)
                  .containsExactly(site.version, site.config, false, false);
              assertThat(machine.status.pending()).isNull();
              if (machine.member) {
                assertThat(machine.status.membership().done()).isEqualTo(machine.orders);
              }
            });
  }

  private static void disturb(ModelCluster site, Random random, int event) {
    List<ModelMachine> members =
        site.machines.values().stream().filter(each -> each.member).toList();
    ModelMachine machine = members.get(random.nextInt(members.size()));
    ModelServer server = machine.server;
    switch (random.nextInt(13)) {
      case 0, 1 ->
          site.change(
              () -> site.config = ModelServer.config(SECTIONS.get(random.nextInt(3)), event));
      case 2 -> site.change(() -> site.version = "v1.12.6");
      case 3, 4 -> machine.orders = machine.orders.withRestarts(machine.orders.restarts() + 1);
      case 5, 6 -> machine.orders = machine.orders.withReimages(machine.orders.reimages() + 1);
      case 7 -> machine.deleting |= members.stream().filter(each -> !each.deleting).count() > 2;
      case 8 -> {
        // Only a Node that takes Pods gets a volume.
        if (server.answers() && !server.cordoned && server.takenDownAt == null) {
          server.volumes.add("volume-" + event);
        }
      }
      case 11 -> machine.withdrawn = machine.orders.reimages();
      case 9 -> server.budgetBlocks = !server.budgetBlocks;
      case 10 -> site.apiAnswers = !site.apiAnswers;
      default -> site.machines.values().forEach(ModelMachine::approve);
    }
  }

  private static void disturbExisting(ModelCluster site, Random random) {
    for (ModelMachine machine : site.machines.values()) {
      if (machine.existing && !machine.status.infrastructureReady()) {
        machine.server.hung = random.nextInt(3) == 0;
      }
      if (machine.existing && !machine.server.controlPlane && random.nextInt(15) == 0) {
        machine.deleting = true;
      }
    }
  }

  private static void mend(ModelMachine machine) {
    machine.server.hung = false;
    machine.server.budgetBlocks = false;
    machine.approve();
  }

  private static boolean isAtRest(ModelCluster site) {
    return site.machines.values().stream().allMatch(machine -> machine.reason().equals("Ready"));
  }
}
