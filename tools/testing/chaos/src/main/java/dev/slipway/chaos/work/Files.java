package dev.slipway.chaos.work;

import dev.slipway.chaos.site.Patience;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Adds and removes objects in git, beside a stranger's objects and a stranger's deletions. */
record Files(Repository repository) implements Chore {
  private static final int KEPT = 6;

  @Override
  public void begin() {
    String application = repository.create("");
    repository.commitConfigMaps(declaredIn(0));
    repository.user().apply(application);
  }

  @Override
  public void round(int number) {
    User user = repository.user();
    try (KubernetesClient cluster = user.kubectl()) {
      var configMaps = cluster.configMaps().inNamespace(repository.name());
      var stranger = new ConfigMapBuilder().withNewMetadata().withName("stranger").endMetadata();
      Patience.run(
          "a stranger's object", () -> configMaps.resource(stranger.build()).serverSideApply());
      Patience.run(
          "a stranger's delete", () -> configMaps.withName("file-" + (number + 1)).delete());
    }
    user.journal()
        .add(new Entry.Withdrawn(repository.configMap("file-" + (number - 1)), Instant.now()));
    repository.commitConfigMaps(declaredIn(number));
    List<String> expected = new ArrayList<>(declaredIn(number));
    expected.add("stranger");
    InCluster.awaitConfigMaps(user, repository.name(), expected);
  }

  private static List<String> declaredIn(int round) {
    return IntStream.range(round, round + KEPT).mapToObj(file -> "file-" + file).toList();
  }
}
