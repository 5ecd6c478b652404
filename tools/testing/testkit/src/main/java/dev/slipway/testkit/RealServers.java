package dev.slipway.testkit;

import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Gives a service under test a real Kafka, PostgreSQL and management API server. */
public final class RealServers implements QuarkusTestResourceLifecycleManager {
  public static final String TOKEN = "a-token-for-the-tests";

  private final List<Runnable> stops = new ArrayList<>();

  @Override
  public Map<String, String> start() {
    Executor ownThread = work -> new Thread(work).start();
    ServerSource source = ServerSource.chosen();
    var starting =
        List.of(
            CompletableFuture.supplyAsync(source::kafka, ownThread),
            CompletableFuture.supplyAsync(source::postgres, ownThread));
    ThrowawayKubernetes kubernetes = ThrowawayKubernetes.start();
    stops.add(kubernetes::close);
    Map<String, String> settings = new HashMap<>();
    settings.put("slipway.token", TOKEN);
    settings.put("slipway.management-kubeconfig", kubernetes.kubeconfigFile().toString());
    for (var server : starting) {
      ServerSource.Started started = server.join();
      stops.add(started.stop());
      settings.putAll(started.settings());
    }
    return settings;
  }

  @Override
  public void stop() {
    stops.forEach(Runnable::run);
  }
}
