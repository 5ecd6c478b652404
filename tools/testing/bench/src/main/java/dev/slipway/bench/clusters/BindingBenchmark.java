package dev.slipway.bench.clusters;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.light.BareMetalHostJson;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.claim.HostBinder;
import dev.slipway.inventory.claim.HostBinding;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** How the time to bind claims grows with the fleet, on a real API server. */
public final class BindingBenchmark implements Benchmark {
  private static final int TARGET = 16;
  private static final int HOSTS_PER_CLAIM = 10;
  private static final Duration TIMEOUT = Duration.ofMinutes(5);
  private static final Image IMAGE =
      new Image(
          "http://images.example.com/a.raw", "abc", Image.ChecksumType.SHA256, Image.Format.RAW);
  private static final String HOST =
      """
      {"apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHost",
       "metadata": {"name": "host-%s", "labels": {"zone": "z%s"}}, "spec": {"online": false},
       "status": {"provisioning": {"state": "available"},
                  "hardware": {"cpu": {"count": %s}, "ramMebibytes": 65536, "nics": [{"ip": "192.0.2.1"}]}}}
      """;

  @Override
  public String name() {
    return "binding";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    int many = settings.number("claims", 1000);
    int few = Math.max(1, many / 10);
    try (ThrowawayKubernetes kubernetes = ThrowawayKubernetes.start();
        KubernetesClient client =
            new KubernetesClientBuilder()
                .withConfig(Config.fromKubeconfig(kubernetes.kubeconfig()))
                .build();
        HostCache cache = new HostCache(new Metal3Client(new ManagementCluster(client)))) {
      client.resource(BareMetalHostJson.DEFINITION).create();
      cache.subscribe(host -> {});
      awaitThat(() -> cache.outage().isEmpty());
      Fleet fleet = new Fleet(client, cache, new HostBinder(new ManagementCluster(client), cache));

      fleet.register("small", few * HOSTS_PER_CLAIM);
      List<Duration> rounds = new ArrayList<>();
      for (int round = 0; round < 6; round++) {
        rounds.add(fleet.bind("small", round * few, few));
      }
      Duration small = ResultTable.percentile(rounds.subList(3, 6), 50);
      fleet.register("large", many * HOSTS_PER_CLAIM);
      Duration large = fleet.bind("large", 0, many);

      double ratio = ResultTable.ratio(large, small);
      table.row(
          "Bind %s claims among %s hosts".formatted(many, many * HOSTS_PER_CLAIM),
          "%s, %s times as long".formatted(ResultTable.time(large), ResultTable.rounded(ratio)),
          "%s among %s: %s".formatted(few, few * HOSTS_PER_CLAIM, ResultTable.time(small)),
          "at most " + TARGET + " times as long",
          ratio <= TARGET);
      table.note("The baseline is the median of three rounds, after three that warm the JVM up.");
    }
  }

  private record Fleet(KubernetesClient client, HostCache cache, HostBinder binder) {
    void register(String namespace, int hosts) throws Exception {
      client
          .resource(
              new NamespaceBuilder().withNewMetadata().withName(namespace).endMetadata().build())
          .create();
      String path = "/apis/metal3.io/v1alpha1/namespaces/" + namespace + "/baremetalhosts";
      Tasks.inParallel(
          Tasks.numbers(0, hosts),
          i -> client.raw(path, "POST", HOST.formatted(i, i % 3, 8 << (i % 4))));
      awaitThat(
          () ->
              cache.all().filter(host -> host.ref().namespace().equals(namespace)).count()
                  == hosts);
    }

    Duration bind(String namespace, int first, int claims) throws Exception {
      Set<ObjectRef> taken = ConcurrentHashMap.newKeySet();
      long start = System.nanoTime();
      Tasks.inParallel(
          Tasks.numbers(first, first + claims),
          i -> {
            HostSelector selector =
                new HostSelector(Map.of("zone", "z" + i % 3), List.of(), 8 << (i % 2), "8Gi", null);
            TestResources resources = new TestResources();
            HostClaimSpec spec = new HostClaimSpec("edge", null, selector, IMAGE, "config");
            resources.apply(Kinds.HOST_CLAIM, namespace, "node-" + i, spec);
            var runs =
                new TestRun<>(
                    resources, Kinds.HOST_CLAIM, HostBinding.class, namespace, "node-" + i);
            awaitThat(() -> runs.run(binder::bind).details() != null);
            if (!taken.add(runs.progress().orElseThrow().host())) {
              throw new IllegalStateException("Two claims got one host");
            }
          });
      return Duration.ofNanos(System.nanoTime() - start);
    }
  }

  private static void awaitThat(Callable<Boolean> condition) {
    Tasks.await("the hosts or a claim", Duration.ofMillis(50), TIMEOUT, condition);
  }
}
