package dev.slipway.testkit;

import dev.slipway.servers.throwaway.ThrowawayKafka;
import dev.slipway.servers.throwaway.ThrowawayKubernetes;
import dev.slipway.servers.throwaway.ThrowawayPostgres;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.ArrayList;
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
    var startingKafka = CompletableFuture.supplyAsync(ThrowawayKafka::start, ownThread);
    var startingPostgres = CompletableFuture.supplyAsync(ThrowawayPostgres::start, ownThread);
    ThrowawayKubernetes kubernetes = ThrowawayKubernetes.start();
    ThrowawayKafka kafka = startingKafka.join();
    ThrowawayPostgres postgres = startingPostgres.join();
    stops.addAll(List.of(kafka::close, postgres::close, kubernetes::close));
    return Map.of(
        "kafka.bootstrap.servers", kafka.bootstrapServers(),
        "slipway.token", TOKEN,
        "slipway.database.url", postgres.url(),
        "slipway.database.user", postgres.user(),
        "slipway.database.password", postgres.password(),
        "slipway.management-kubeconfig", kubernetes.kubeconfigFile().toString());
  }

  @Override
  public void stop() {
    stops.forEach(Runnable::run);
  }
}
