package dev.slipway.pools.scale;

import dev.slipway.common.prometheus.PrometheusClient;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.PoolAutoscaler;
import dev.slipway.model.kinds.pool.ScalingSignals.Cpu;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Polls Prometheus for one pool's signals, and keeps the latest. A new spec gets a new poller. */
final class SignalPoller {
  private static final int SHORTEST_PERIOD_SEC = 2;
  private static final int LONGEST_PERIOD_SEC = 15;

  /** The signals as of a time. */
  private record Round(Instant time, List<Signal> signals) {
    boolean youngerThan(Duration age, Instant now) {
      return !now.isBefore(time) && now.isBefore(time.plus(age));
    }
  }

  private final PoolAutoscaler spec;
  private final List<SignalQuery> signalQueries;
  private final Optional<Cpu> forecastFor;
  private final Duration period;
  private @Nullable Round latest;
  private @Nullable Round forecast;
  private boolean asking;

  SignalPoller(PoolAutoscaler spec) {
    this.spec = spec;
    this.signalQueries = SignalQuery.of(spec.scalingSignals());
    this.forecastFor = spec.scalingSignals().cpu().filter(Cpu::optimizeAvailability);
    this.period =
        Duration.ofSeconds(
            Math.max(SHORTEST_PERIOD_SEC, Math.min(LONGEST_PERIOD_SEC, spec.windowSec() / 4)));
  }

  PoolAutoscaler spec() {
    return spec;
  }

  boolean forecasts() {
    return forecastFor.isPresent();
  }

  /** Starts a round of queries if one is due, and calls the waker when it is over. */
  synchronized void refresh(
      ScaledPool pool,
      List<MembershipPeriod> memberships,
      Instant now,
      Supplier<PrometheusClient> server,
      Runnable waker) {
    if (signalQueries.isEmpty() || asking || (latest != null && latest.youngerThan(period, now))) {
      return;
    }
    PrometheusClient queries = server.get();
    List<CompletableFuture<Signal>> signals = new ArrayList<>();
    signalQueries.forEach(query -> signals.add(query.reading().take(queries, pool, now)));
    forecastFor.ifPresent(cpu -> signals.add(forecast(queries, cpu, memberships, now)));
    asking = true;
    var unused =
        SizeRecommendations.all(signals)
            .exceptionally(failure -> allMissing(ErrorMessages.describe(failure)))
            .thenAccept(all -> finish(new Round(now, all)))
            .thenRun(waker);
  }

  /** An answer counts until the next one is overdue. */
  synchronized List<Signal> signals(Instant now) {
    Duration life = period.multipliedBy(2).plus(spec.prometheus().timeout().multipliedBy(2));
    return latest != null && latest.youngerThan(life, now)
        ? latest.signals()
        : allMissing("Prometheus has not answered yet");
  }

  synchronized Duration untilDue(Instant now) {
    return latest != null && latest.youngerThan(period, now)
        ? Duration.between(now, latest.time().plus(period))
        : period;
  }

  private CompletableFuture<Signal> forecast(
      PrometheusClient queries, Cpu cpu, List<MembershipPeriod> memberships, Instant now) {
    if (forecast != null && forecast.youngerThan(CpuForecast.PERIOD, now)) {
      return CompletableFuture.completedFuture(forecast.signals().get(0));
    }
    return CpuForecast.read(queries, spec, cpu.target(), memberships, now)
        .thenApply(signal -> keepForecast(signal, now));
  }

  private synchronized Signal keepForecast(Signal signal, Instant time) {
    forecast = signal.missing() == null ? new Round(time, List.of(signal)) : null;
    return signal;
  }

  private synchronized void finish(Round round) {
    latest = round;
    asking = false;
  }

  private List<Signal> allMissing(String why) {
    return Stream.concat(
            signalQueries.stream().map(SignalQuery::name),
            forecastFor.map(cpu -> CpuForecast.NAME).stream())
        .map(name -> SizeRecommendations.missing(name, why))
        .toList();
  }
}
