package dev.slipway.pools.probe;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.probe.Vigil.Task;
import dev.slipway.process.Threads;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.NetUtil;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Keeps probing the members of pools, on a few threads of its own that never wait. */
@Singleton
public class Probes implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Probes.class);
  private static final int MOST_THREADS = 4;

  private final EventLoopGroup loops =
      new NioEventLoopGroup(
          Math.min(MOST_THREADS, (Runtime.getRuntime().availableProcessors() + 1) / 2),
          Threads.named("probe"));
  private final Map<EventLoop, Lane> lanes = new HashMap<>();
  private final Dialer dialer = new Dialer();
  private final Map<Outcome.Kind, Counter> counters = new EnumMap<>(Outcome.Kind.class);
  private final Map<String, Pool> pools = new HashMap<>();

  @Inject
  public Probes(MeterRegistry meters) {
    for (Outcome.Kind kind : Outcome.Kind.values()) {
      counters.put(
          kind, ServiceMetric.PROBES.counter(meters, kind.name().toLowerCase(Locale.ROOT)));
    }
  }

  /**
   * Probes just these members from now on, and gives the verdict of each. Call it in every run.
   *
   * @param waker called when a verdict changes; it must not block
   */
  public synchronized Map<String, Verdict> watch(
      String pool,
      PoolHealthCheck check,
      Map<String, Integer> namedPorts,
      Map<String, Target> members,
      Runnable waker) {
    Pool watched = pools.computeIfAbsent(pool, name -> new Pool(name));
    watched.waker = waker;
    return watched.watch(check, check.port(namedPorts), members);
  }

  public synchronized void forget(String pool) {
    Pool watched = pools.remove(pool);
    if (watched != null) {
      watched.stop();
    }
  }

  @PreDestroy
  @Override
  public synchronized void close() {
    pools.values().forEach(Pool::stop);
    pools.clear();
    var unused = loops.shutdownGracefully(0, 1, SECONDS);
  }

  private final class Pool {
    private final String name;
    private Map<String, Vigil> vigils = new HashMap<>();
    private volatile Runnable waker = () -> {};

    Pool(String name) {
      this.name = name;
    }

    Map<String, Verdict> watch(
        PoolHealthCheck check, Optional<Integer> port, Map<String, Target> members) {
      Map<String, Verdict> verdicts = new HashMap<>();
      Map<String, Vigil> kept = new HashMap<>();
      PoolHealthCheck.Type type = check.type();
      PoolHealthCheck.Options options = check.options();
      members.forEach(
          (member, target) -> {
            // A name would be looked up, which blocks.
            InetAddress address = NetUtil.createInetAddressFromIpAddressString(target.address());
            if (port.isEmpty()) {
              verdicts.put(
                  member,
                  Verdict.cannotProbe("namedPorts has no port " + check.portName().orElseThrow()));
            } else if (address == null) {
              verdicts.put(member, Verdict.cannotProbe("it has no IP address"));
            } else {
              Probe probe = new Probe(type, options, new InetSocketAddress(address, port.get()));
              Vigil vigil = keep(member, new Task(target, probe, check), vigils.remove(member));
              kept.put(member, vigil);
              verdicts.put(member, vigil.streak().verdict());
            }
          });
      stop();
      vigils = kept;
      return verdicts;
    }

    void stop() {
      vigils.values().forEach(Vigil::stop);
    }

    private Vigil keep(String member, Task task, @Nullable Vigil former) {
      Streak streak = Streak.NONE;
      if (former != null) {
        if (former.task().equals(task)) {
          return former;
        }
        former.stop();
        if (former.task().asksTheSameAs(task)) {
          streak = former.streak();
        }
      }
      Vigil vigil =
          new Vigil(
              task,
              streak,
              dialer,
              lanes.computeIfAbsent(loops.next(), Lane::new),
              (outcome, before, after) -> {
                Objects.requireNonNull(counters.get(outcome.kind())).increment();
                if (!after.equals(before)) {
                  changed(member, task, before, after);
                }
              });
      vigil.start();
      return vigil;
    }

    private void changed(String member, Task task, Verdict before, Verdict after) {
      if (task.check().enableLogging()) {
        LOG.infof(
            "%s: %s at %s was %s and is %s%s",
            name,
            member,
            NetUtil.toSocketAddressString(task.probe().endpoint()),
            before.health(),
            after.health(),
            after.message().isEmpty() ? "" : "; " + after.message());
      }
      waker.run();
    }
  }
}
