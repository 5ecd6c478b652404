package dev.slipway.chaos.workload;

import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.List;
import java.util.stream.IntStream;

/** Removes nearly everything from a repository by mistake, syncs, and never approves. */
record MassPruneScenario(ScenarioRepository repository) implements UserScenario {
  private static final List<String> ALL =
      IntStream.rangeClosed(1, 14).mapToObj(number -> "record-" + number).toList();

  @Override
  public void begin() {
    String application = repository.create("");
    repository.commitConfigMaps(ALL);
    repository.user().apply(application);
  }

  @Override
  public void round(int number) {
    ChaosUser user = repository.user();
    ResourceKey key = ChaosUser.key(Kinds.APPLICATION, repository.name());
    if (number == 1) {
      user.awaitReady(key);
      user.journal().add(new UserEvent.NeverReady(key));
      ALL.forEach(name -> user.journal().add(new UserEvent.PruneHeld(repository.configMap(name))));
    }
    String revision = repository.commitConfigMaps(ALL.subList(0, 1));
    user.act(key, "sync");
    user.await(
        key,
        "to hold its prune",
        now ->
            now.status().held() != null
                && now.status().details().path("revision").asText().equals(revision));
    ClusterAwait.awaitConfigMaps(user, repository.name(), ALL);
  }
}
