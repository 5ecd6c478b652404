package dev.slipway.simulator.rack;

import static dev.slipway.simulator.rack.GrpcErrors.refusal;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.simulator.config.ConfigValidator;
import dev.slipway.simulator.support.PlainJson;
import dev.slipway.simulator.support.RetryQueue;
import io.grpc.Context;
import io.grpc.Status;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Holds the state of all servers. Every change is made under one lock, followed through to its
 * consequences, and saved before anyone hears of it. Delays are saved as times, so they outlast the
 * process.
 */
public final class Rack implements AutoCloseable {
  // Certificates are renewed on the way, so no timer is needed for them.
  private static final Duration IDLE_INTERVAL = Duration.ofMinutes(30);
  private static final Duration CALL_POLL = Duration.ofMillis(100);
  private static final String TIMER = "timers";

  /** The rack's state, handed out only while its lock is held. */
  record Locked(RackState state, EtcdMembership etcd, Instant now) {}

  private final Path file;
  private final Clock clock;
  private final RackState state;
  private final EtcdMembership etcd;
  private final BootLifecycle lifecycle;
  private final Trustd trustd;
  private final RetryQueue<String> timer;
  private final List<BiConsumer<RackView, RackView>> listeners = new CopyOnWriteArrayList<>();
  private String saved = "";
  private volatile RackView view;

  /** Loads the rack from a folder, and adds servers until there are at least {@code hosts}. */
  public Rack(Path dir, int hosts, ConfigValidator check, Clock clock) {
    this.file = dir.resolve("rack.json");
    this.clock = clock;
    this.state = PlainJson.load(file, RackState.class).orElseGet(RackState::new);
    for (int number = state.servers.size() + 1; number <= hosts; number++) {
      HostHardware hardware = HostHardware.of(number, state.range);
      state.servers.put(hardware.name(), new RackServer(hardware));
    }
    this.etcd = new EtcdMembership(state);
    this.lifecycle = new BootLifecycle(state, etcd, check);
    this.trustd = new Trustd(state, clock);
    this.view = RackView.of(state, etcd);
    this.timer = new RetryQueue<>("rack", key -> settle());
    settle();
  }

  public RackView view() {
    return view;
  }

  /**
   * Calls the listener with the views before and after each change. It runs under the lock, so it
   * must only queue work.
   */
  public void onChange(BiConsumer<RackView, RackView> listener) {
    listeners.add(listener);
  }

  /** Calls the listener, under the lock, with the name of each host that changes. */
  public void onHostChange(Consumer<String> listener) {
    onChange(
        (before, after) ->
            after.hosts().keySet().stream()
                .filter(name -> !after.host(name).equals(before.host(name)))
                .forEach(listener));
  }

  public void breakHost(String host, HostFault fault) {
    change(
        locked -> {
          RackServer server = locked.state().server(host);
          if (fault == HostFault.POWER) {
            locked.state().cutPower(server, locked.now());
          }
          server.faults.add(fault);
        });
  }

  /** Sets the delays of every server that has none of its own, also for steps under way. */
  public void delay(Delays delays) {
    change(locked -> locked.state().delays = delays);
  }

  /** Gives one server delays of its own, until it is mended. */
  public void delay(String host, Delays delays) {
    change(locked -> locked.state().server(host).delays = delays);
  }

  /** Stands in for a workload that writes to a disk. */
  public void write(String host, String disk, String text) {
    change(locked -> locked.state().server(host).data.put(disk, text));
  }

  public void mendHost(String host) {
    change(
        locked -> {
          RackServer server = locked.state().server(host);
          if (server.faults.contains(HostFault.BOOT)
              && server.poweredOn
              && server.session == null) {
            server.bootsAt = locked.now();
          }
          server.faults.clear();
          server.delays = null;
        });
  }

  @Override
  public void close() {
    timer.close();
  }

  synchronized void change(Consumer<Locked> change) {
    change.accept(new Locked(state, etcd, clock.instant()));
    settle();
  }

  synchronized <T> T read(Function<Locked, T> question) {
    return question.apply(new Locked(state, etcd, clock.instant()));
  }

  /**
   * Holds up a gRPC call, without the lock, until the test passes for the server's delays and the
   * time waited. As in Talos, the work is dropped if the caller gives up or the node goes down.
   */
  synchronized void holdCall(RackServer server, BiPredicate<Delays, Duration> done) {
    Instant start = clock.instant();
    BootSession session = server.session;
    while (!done.test(state.delaysOf(server), Duration.between(start, clock.instant()))) {
      try {
        wait(CALL_POLL.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Status.CANCELLED.asRuntimeException();
      }
      if (Context.current().isCancelled()) {
        throw Status.CANCELLED.asRuntimeException();
      }
      if (server.live().filter(now -> now == session).isEmpty()) {
        throw refusal(Status.UNAVAILABLE, "the node is down");
      }
    }
  }

  synchronized void settle() {
    Instant now = clock.instant();
    state.servers.values().forEach(server -> lifecycle.advance(server, now));
    state.servers.values().forEach(server -> trustd.certify(server, now));
    etcd.settle(now);

    String text = PlainJson.write(state);
    if (!text.equals(saved)) {
      PrivateFiles.write(file, text);
      saved = text;
      RackView before = view;
      view = RackView.of(state, etcd);
      listeners.forEach(listener -> listener.accept(before, view));
    }
    Instant next =
        state.servers.values().stream()
            .flatMap(lifecycle::deadlines)
            .min(Comparator.naturalOrder())
            .orElse(now.plus(IDLE_INTERVAL));
    timer.addAfter(TIMER, Duration.between(clock.instant(), next));
  }
}
