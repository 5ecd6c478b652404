package dev.slipway.pools.scale;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.common.prometheus.PrometheusClients;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.PoolAutoscaler;
import dev.slipway.model.kinds.promotion.PrometheusRef;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reads pools' signals in the background, and sizes each pool by the latest. */
@Singleton
public class Autoscaler {
  private final BiFunction<String, PrometheusRef, PrometheusClient> servers;
  private final Map<List<String>, SignalPoller> pools = new ConcurrentHashMap<>();

  @Inject
  Autoscaler(PrometheusClients prometheus) {
    this(prometheus::connect);
  }

  /** Takes what finds the server that a spec in some namespace names. */
  public Autoscaler(BiFunction<String, PrometheusRef, PrometheusClient> servers) {
    this.servers = servers;
  }

  /** Call it in every run. It never waits: the waker is called when Prometheus has answered. */
  public ScalingDecision decide(
      ScaledPool pool, @Nullable ScalingState saved, Instant now, Runnable waker) {
    PoolAutoscaler spec = pool.spec();
    ScalingState state = saved != null ? saved : ScalingState.startingAt(pool.size());
    SignalPoller poller =
        pools.compute(
            List.of(pool.namespace(), pool.name()),
            (key, known) ->
                known != null && known.spec().equals(spec) ? known : new SignalPoller(spec));
    List<MembershipPeriod> memberships =
        poller.forecasts()
            ? MembershipPeriod.updated(state.memberships(), pool.members(), now)
            : List.of();
    poller.refresh(
        pool, memberships, now, () -> servers.apply(pool.namespace(), spec.prometheus()), waker);

    List<Signal> signals = new ArrayList<>(poller.signals(now));
    spec.scalingSignals()
        .schedules()
        .forEach(each -> signals.add(SizeRecommendations.scheduled(each, now)));
    ScalingPolicy policy = ScalingPolicy.of(spec, pool.size(), List.copyOf(signals), state, now);
    return new ScalingDecision(
        policy.size(),
        policy.status(),
        new ScalingState(policy.asked(), policy.sizes(), memberships),
        poller.untilDue(now));
  }

  public void forget(String namespace, String name) {
    pools.remove(List.of(namespace, name));
  }
}
