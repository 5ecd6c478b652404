package dev.slipway.common.startup;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.loop.ControlLoops;
import dev.slipway.common.service.Service;
import dev.slipway.common.store.Store;
import dev.slipway.common.store.Stores;
import dev.slipway.common.store.WrongDatabase;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicFollower;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Backoff;
import dev.slipway.process.Threads;
import io.quarkus.arc.All;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/**
 * Starts this process's services in the background, so that health answers while a server is away.
 */
@Singleton
public class ServiceStarter {
  private static final Logger LOG = Logger.getLogger(ServiceStarter.class);
  private static final Duration SIBLINGS_WAIT = Duration.ofSeconds(10);

  /** The prefix of a problem that no waiting will end. {@code slipway up} looks for it. */
  private static final String FAILED = "failed to start: ";

  private final List<Service> services;
  private final CountDownLatch compared;
  private final Stores stores;
  private final ResourceCache cache;
  private final TopicFollower follower;
  private final PreviewChannel previewChannel;
  private final Map<String, String> notStarted = new ConcurrentHashMap<>();
  private final List<Thread> starters = new CopyOnWriteArrayList<>();

  ServiceStarter(
      @All List<Service> ownServices,
      ControlLoops loops,
      Stores stores,
      ResourceCache cache,
      TopicFollower follower,
      PreviewChannel previewChannel) {
    Map<String, Service> byName = new LinkedHashMap<>();
    ownServices.forEach(own -> byName.put(own.name(), own));
    loops.services().forEach(loop -> byName.merge(loop.name(), loop, ServiceWithLoop::new));
    this.services = List.copyOf(byName.values());
    this.compared = new CountDownLatch(services.size());
    this.stores = stores;
    this.cache = cache;
    this.follower = follower;
    this.previewChannel = previewChannel;
    services.forEach(service -> notStarted.put(service.name(), "starting"));
  }

  void start(@Observes StartupEvent event) {
    follower.start(
        services.stream().flatMap(service -> service.follows().stream()).collect(toSet()),
        services.stream().flatMap(service -> service.awaits().stream()).collect(toSet()));
    services.forEach(
        service -> starters.add(Threads.start("start-" + service.name(), () -> bringUp(service))));
  }

  void stop(@Observes ShutdownEvent event) {
    starters.forEach(Threads::stop);
    services.forEach(Service::close);
    follower.stop();
    previewChannel.stop();
    stores.close();
  }

  /** For each service, what keeps it from working, if anything. */
  public Map<String, Optional<String>> troubles() {
    Map<String, Optional<String>> troubles = new TreeMap<>();
    for (Service service : services) {
      troubles.put(
          service.name(),
          follower
              .trouble()
              .or(() -> Optional.ofNullable(notStarted.get(service.name())))
              .or(service::trouble));
    }
    return troubles;
  }

  private void bringUp(Service service) {
    try {
      Store store =
          Backoff.SERVERS.persist(
              () -> stores.open(service.name()), waitingFor("PostgreSQL", service));
      notStarted.put(service.name(), "catching up with the topics");
      Backoff.SERVERS.retry(
          () -> follower.awaitCaughtUp(Duration.ofSeconds(30)), waitingFor("the topics", service));
      withDatabase(service, () -> store.claimInstallation(service.hasPublished(cache)));
      guardAgainstRollback(service, store);
      store.startRelay();
      previewChannel.start();
      service.start(store);
      notStarted.remove(service.name());
      LOG.infof("%s has started", service.name());
    } catch (RuntimeException e) {
      if (!Threads.stopping()) {
        notStarted.put(service.name(), FAILED + ErrorMessages.describe(e));
        LOG.errorf(e, "%s failed to start", service.name());
      }
    }
  }

  private void guardAgainstRollback(Service service, Store store) {
    withDatabase(service, () -> store.noticeRollback(service.lastPublished(cache)));
    // A mark that a later service of this process left would make the process start again.
    compared.countDown();
    try {
      boolean unused = compared.await(SIBLINGS_WAIT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    withDatabase(
        service,
        () ->
            store.watchForRollback(() -> service.lastPublished(cache), () -> Quarkus.asyncExit(1)));
  }

  private void withDatabase(Service service, Runnable step) {
    Backoff.SERVERS.retry(step, waitingFor("PostgreSQL", service));
  }

  private Consumer<RuntimeException> waitingFor(String awaited, Service service) {
    return failure -> {
      // The tries go on either way, since someone may mend the database.
      String trouble =
          (failure instanceof WrongDatabase ? FAILED : "waiting for " + awaited + ": ")
              + ErrorMessages.describe(failure);
      if (!trouble.equals(notStarted.put(service.name(), trouble))) {
        LOG.warnf("%s: %s", service.name(), trouble);
      }
    };
  }
}
