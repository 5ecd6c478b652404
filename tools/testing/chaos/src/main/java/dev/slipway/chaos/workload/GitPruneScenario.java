package dev.slipway.chaos.workload;

import dev.slipway.chaos.site.Eventually;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Adds and removes objects in git, while someone else creates and deletes objects with kubectl. */
record GitPruneScenario(ScenarioRepository repository) implements UserScenario {
  private static final int KEPT = 6;

  @Override
  public void begin() {
    String application = repository.create("");
    repository.commitConfigMaps(declaredIn(0));
    repository.user().apply(application);
  }

  @Override
  public void round(int number) {
    ChaosUser user = repository.user();
    try (KubernetesClient cluster = user.kubectl()) {
      var configMaps = cluster.configMaps().inNamespace(repository.name());
      var stranger = new ConfigMapBuilder().withNewMetadata().withName("stranger").endMetadata();
      Eventually.run(
          "a stranger's object", () -> configMaps.resource(stranger.build()).serverSideApply());
      Eventually.run(
          "a stranger's delete", () -> configMaps.withName("file-" + (number + 1)).delete());
    }
    user.withdraw(repository.name(), "file-" + (number - 1));
    repository.commitConfigMaps(declaredIn(number));
    List<String> expected = new ArrayList<>(declaredIn(number));
    expected.add("stranger");
    ClusterAwait.awaitConfigMaps(user, repository.name(), expected);
  }

  private static List<String> declaredIn(int round) {
    return IntStream.range(round, round + KEPT).mapToObj(file -> "file-" + file).toList();
  }
}
