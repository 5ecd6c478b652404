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
  private final Map<List<String>, Readings> pools = new ConcurrentHashMap<>();

  @Inject
  Autoscaler(PrometheusClients prometheus) {
    this(prometheus::connect);
  }

  /** Takes what finds the server that a spec in some namespace names. */
  public Autoscaler(BiFunction<String, PrometheusRef, PrometheusClient> servers) {
    this.servers = servers;
  }

  /**
   * Call it in every run. It never waits for Prometheus: the waker is called when answers are in.
   */
  public Decision decide(
      ScaledPool pool, @Nullable ScalingState saved, Instant now, Runnable waker) {
    PoolAutoscaler spec = pool.spec();
    ScalingState state = saved != null ? saved : ScalingState.startingAt(pool.size());
    Readings readings =
        pools.compute(
            List.of(pool.namespace(), pool.name()),
            (key, known) ->
                known != null && known.spec().equals(spec) ? known : new Readings(spec));
    List<Tenure> tenures =
        readings.forecasts() ? Tenure.updated(state.tenures(), pool.members(), now) : List.of();
    readings.refresh(
        pool, tenures, now, () -> servers.apply(pool.namespace(), spec.prometheus()), waker);

    List<Signal> signals = new ArrayList<>(readings.signals(now));
    spec.scalingSignals().schedules().forEach(each -> signals.add(Signals.scheduled(each, now)));
    Sizing sizing = Sizing.of(spec, pool.size(), List.copyOf(signals), state, now);
    return new Decision(
        sizing.size(),
        sizing.status(),
        new ScalingState(sizing.asked(), sizing.sizes(), tenures),
        readings.untilDue(now));
  }

  public void forget(String namespace, String name) {
    pools.remove(List.of(namespace, name));
  }
}
