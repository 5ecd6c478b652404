package dev.slipway.pools.probe;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.probe.MemberProber.Task;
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
public class PoolProbes implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(PoolProbes.class);
  private static final int MOST_THREADS = 4;

  private final EventLoopGroup loops =
      new NioEventLoopGroup(
          Math.min(MOST_THREADS, (Runtime.getRuntime().availableProcessors() + 1) / 2),
          Threads.named("probe"));
  private final Map<EventLoop, ProbeScheduler> schedulers = new HashMap<>();
  private final ProbeClient client = new ProbeClient();
  private final Map<ProbeResult.Kind, Counter> counters = new EnumMap<>(ProbeResult.Kind.class);
  private final Map<String, Pool> pools = new HashMap<>();

  @Inject
  public PoolProbes(MeterRegistry meters) {
    for (ProbeResult.Kind kind : ProbeResult.Kind.values()) {
      counters.put(
          kind, ServiceMetric.PROBES.counter(meters, kind.name().toLowerCase(Locale.ROOT)));
    }
  }

  /**
   * Probes just these members from now on, and gives the verdict of each. Call it in every run.
   *
   * @param waker called when a verdict changes; it must not block
   */
  public synchronized Map<String, ProbeVerdict> watch(
      String pool,
      PoolHealthCheck check,
      Map<String, Integer> namedPorts,
      Map<String, ProbeTarget> members,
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
    private Map<String, MemberProber> probers = new HashMap<>();
    private volatile Runnable waker = () -> {};

    Pool(String name) {
      this.name = name;
    }

    Map<String, ProbeVerdict> watch(
        PoolHealthCheck check, Optional<Integer> port, Map<String, ProbeTarget> members) {
      Map<String, ProbeVerdict> verdicts = new HashMap<>();
      Map<String, MemberProber> kept = new HashMap<>();
      PoolHealthCheck.Type type = check.type();
      PoolHealthCheck.Options options = check.options();
      members.forEach(
          (member, target) -> {
            // A name would be looked up, which blocks.
            InetAddress address = NetUtil.createInetAddressFromIpAddressString(target.address());
            if (port.isEmpty()) {
              String why = "namedPorts has no port " + check.portName().orElseThrow();
              verdicts.put(member, ProbeVerdict.cannotProbe(why));
            } else if (address == null) {
              verdicts.put(member, ProbeVerdict.cannotProbe("it has no IP address"));
            } else {
              ProbeRequest probe =
                  new ProbeRequest(type, options, new InetSocketAddress(address, port.get()));
              MemberProber prober =
                  keep(member, new Task(target, probe, check), probers.remove(member));
              kept.put(member, prober);
              verdicts.put(member, prober.streak().verdict());
            }
          });
      stop();
      probers = kept;
      return verdicts;
    }

    void stop() {
      probers.values().forEach(MemberProber::stop);
    }

    private MemberProber keep(String member, Task task, @Nullable MemberProber former) {
      ProbeStreak streak = ProbeStreak.NONE;
      if (former != null) {
        if (former.task().equals(task)) {
          return former;
        }
        former.stop();
        if (former.task().asksTheSameAs(task)) {
          streak = former.streak();
        }
      }
      MemberProber prober =
          new MemberProber(
              task,
              streak,
              client,
              schedulers.computeIfAbsent(loops.next(), ProbeScheduler::new),
              (outcome, before, after) -> {
                Objects.requireNonNull(counters.get(outcome.kind())).increment();
                if (!after.equals(before)) {
                  changed(member, task, before, after);
                }
              });
      prober.start();
      return prober;
    }

    private void changed(String member, Task task, ProbeVerdict before, ProbeVerdict after) {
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
