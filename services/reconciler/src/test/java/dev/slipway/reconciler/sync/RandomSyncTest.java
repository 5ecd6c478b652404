package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.apply.Outcomes;
import io.fabric8.kubernetes.client.Config;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random plans, meddling, restarts and API failures. A seed fixes the steps and each call's fate,
 * though not how watch events fall between them. {@code -Dslipway.seeds=N} runs more.
 */
class RandomSyncTest extends SyncFixture {
  private static final int STEPS = 30;
  private static final int NAMES = 10;

  private final List<String> wrongDeletes = new CopyOnWriteArrayList<>();
  private final Set<String> everDeclared = new HashSet<>();
  private final Map<String, String> foreign = new HashMap<>();
  private volatile Map<String, String> declared = Map.of();
  private TestApplication shop;
  private int audited;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("slipway.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyResultIsDisjointAndTotalAndOnlyWhatIsOwnedIsPruned(long seed) throws Exception {
    Random random = new Random(seed);
    cluster.create(CONFIG_MAP, ns, "someone", configMap("bystander"));
    foreign.put("bystander", cluster.uid(CONFIG_MAP, ns, "bystander"));
    shop = application("shop", inline(configMap("first")));
    FaultyProxy proxy =
        closeLater(
            new FaultyProxy(
                Config.fromKubeconfig(cluster.server.kubeconfig()), seed, this::checkDelete));
    shop.access =
        accessWith(
            config -> {
              config.setMasterUrl(proxy.url());
              config.setRequestRetryBackoffLimit(0);
            });

    shop.runAfter(() -> declare(random, false));
    for (int step = 0; step < STEPS; step++) {
      proxy.faultRate = List.of(0.0, 0.1, 0.3).get(random.nextInt(3));
      int choice = random.nextInt(10);
      if (choice == 0) {
        shop.restartOn(newEngine());
      } else {
        shop.runAfter(() -> act(choice, random));
      }
    }

    proxy.faultRate = 0;
    shop.runAfter(() -> declare(random, true));
    shop.until(
        () -> {
          shop.wake();
          return shop.report.readiness().holds() && ours().equals(declared);
        });
    shop.runAfter(this::audit);
    assertThat(wrongDeletes).isEmpty();
    foreign.forEach(
        (name, uid) -> assertThat(cluster.uid(CONFIG_MAP, ns, name)).as(name).isEqualTo(uid));
    assertThat(proxy.faults).hasPositiveValue();
    assertThat(shop.changes())
        .anyMatch(line -> line.startsWith("pruned") || line.startsWith("gone"));
  }

  private void act(int choice, Random random) {
    String name = "c" + random.nextInt(NAMES);
    if (choice > 3) {
      declare(random, false);
    } else if (ours().containsKey(name)) {
      switch (choice) {
        case 1 -> cluster.delete(CONFIG_MAP, ns, name);
        case 2 -> cluster.patch(CONFIG_MAP, ns, name, "data: {colour: black}");
        default -> giveAway(name);
      }
    }
  }

  private void giveAway(String name) {
    String mark =
        "labels: {%s: another}, annotations: {slipway.dev/application: other/another}"
            .formatted(OwnerMark.LABEL);
    cluster.patch(CONFIG_MAP, ns, name, "metadata: {" + mark + "}");
    foreign.put(name, cluster.uid(CONFIG_MAP, ns, name));
  }

  private void declare(Random random, boolean achievable) {
    audit();
    Map<String, String> colours = new TreeMap<>(Map.of("first", "blue"));
    for (int i = 0; i < NAMES; i++) {
      String colour = random.nextBoolean() ? "red" : "green";
      if (random.nextBoolean()
          && !(foreign.containsKey("c" + i) && (achievable || random.nextInt(4) > 0))) {
        colours.put("c" + i, colour);
      }
    }
    if (!achievable && random.nextInt(8) == 0) {
      colours.put("Not_A_Name", "blue");
    }
    shop.source =
        inline(
            colours.entrySet().stream()
                .map(
                    entry ->
                        configMap(
                                entry.getKey(),
                                "slipway.dev/wave: '%d'".formatted(random.nextInt(3)))
                            .replace("blue", entry.getValue()))
                .toArray(String[]::new));
    declared = colours;
    everDeclared.addAll(colours.keySet());
  }

  /** Holds the results since the last change of plan against that plan. */
  private void audit() {
    for (; audited < shop.results.size(); audited++) {
      Outcomes outcomes = shop.results.get(audited).outcomes();
      List<String> listed = outcomes.all().stream().map(RandomSyncTest::nameOf).toList();
      assertThat(listed)
          .doesNotHaveDuplicates()
          .containsAll(declared.keySet())
          .isSubsetOf(everDeclared);
      assertThat(outcomes.pruned().stream().map(RandomSyncTest::nameOf))
          .noneMatch(declared::containsKey);
    }
  }

  private void checkDelete(String name) {
    if (declared.containsKey(name)
        || !OwnerMark.of(cluster.get(CONFIG_MAP, ns, name)).uid().equals(shop.uid)) {
      wrongDeletes.add(name);
    }
  }

  private Map<String, String> ours() {
    return cluster
        .kubectl
        .configMaps()
        .inNamespace(ns)
        .withLabel(OwnerMark.LABEL, shop.uid)
        .list()
        .getItems()
        .stream()
        .collect(
            toMap(
                object -> object.getMetadata().getName(),
                object -> object.getData().get("colour")));
  }

  private static String nameOf(Outcome outcome) {
    return outcome.name().replaceFirst(".*/", "");
  }
}
