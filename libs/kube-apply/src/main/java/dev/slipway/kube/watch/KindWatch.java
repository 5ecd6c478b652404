package dev.slipway.kube.watch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.process.Backoff;
import dev.slipway.process.Limit;
import dev.slipway.process.LimitPassed;
import io.fabric8.kubernetes.client.http.AsyncBody;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The objects that a selector names, kept current by one watch. An object that loses its mark
 * leaves the watch as if it had been deleted.
 */
public final class KindWatch {
  private static final Backoff RECONNECT =
      new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));

  private static final Duration RETRY_AFTER_OVERSIZED_REPLY = Duration.ofSeconds(30);
  private static final int STREAM_SECONDS = 300;
  private static final int GRACE_SECONDS = 15;
  private static final int DEPARTED_KEPT = 1000;

  /** Kubernetes cuts a longer name to make those of Pods. */
  private static final int LONGEST_UNCUT_NAME = 45;

  private final KubeApi api;
  private final ResourceType type;
  private final Executor background;
  private final boolean autoscalers;
  private final WatchSelector selector;
  private final Map<String, Runnable> subscribers = new ConcurrentHashMap<>();
  private final Set<String> followingEveryChange = ConcurrentHashMap.newKeySet();

  /** For the subscribers that are woken only by objects named after these. */
  private final Map<String, Set<String>> followedNames = new ConcurrentHashMap<>();

  private final CompletableFuture<Boolean> firstTry = new CompletableFuture<>();

  private Map<ObjectId, LiveObject> objects = new HashMap<>();
  private ScaleTargets scaleTargets = new ScaleTargets();

  /** The last state of Jobs and Pods that are gone, since they may go as soon as they end. */
  private final Map<ObjectId, LiveObject> departed = new LinkedHashMap<>();

  private final RecentChanges changes = new RecentChanges();

  /** The version that each write under way has answered with; 0 until it has. */
  private final Map<ObjectId, Long> writing = new HashMap<>();

  private long seenVersion;
  private boolean mustList = true;
  private int failures;
  private @Nullable ApiFailure lastFailure;
  private @Nullable AsyncBody stream;
  private boolean closed;

  KindWatch(KubeApi api, WatchSelector selector, Executor background) {
    this.api = api;
    this.type = selector.type();
    this.background = background;
    this.autoscalers = type.equals(ResourceType.AUTOSCALER) && selector.byOwner();
    this.selector = selector;
  }

  WatchSelector selector() {
    return selector;
  }

  public ResourceType type() {
    return type;
  }

  public synchronized List<ObjectId> ownedBy(OwnerMark owner) {
    return objects.entrySet().stream()
        .filter(object -> object.getValue().owner().is(owner))
        .map(Map.Entry::getKey)
        .toList();
  }

  public synchronized Optional<LiveObject> find(ObjectId id) {
    return Optional.ofNullable(objects.get(id));
  }

  /** How a Job or a Pod was when this watch saw it go. */
  public synchronized Optional<LiveObject> findDeparted(ObjectId id) {
    return Optional.ofNullable(departed.get(id));
  }

  /** Caches the response to a write, so that the next run need not wait for the watch event. */
  public synchronized void wrote(ObjectId id, LiveObject live) {
    writing.replace(id, live.version());
    LiveObject known = objects.get(id);
    if (live.version() > seenVersion && (known == null || known.version() <= live.version())) {
      objects.put(id, live);
      // Wake the former owner here, because the event will no longer show a change of owner.
      if (known != null && !known.owner().is(live.owner())) {
        wake(known.owner());
      }
    }
  }

  /**
   * Runs a write that ends in {@link #wrote}, without waking the owner for that write's own event,
   * which may arrive before the response. Any other change to the object still wakes it.
   */
  public void quietly(ObjectId id, Runnable write) {
    LiveObject before;
    synchronized (this) {
      before = objects.get(id);
      writing.put(id, 0L);
    }
    try {
      write.run();
    } finally {
      synchronized (this) {
        Long written = writing.remove(id);
        LiveObject now = objects.get(id);
        if (now != null && !now.equals(before) && !Objects.equals(written, now.version())) {
          changed(id, now.owner());
        }
      }
    }
  }

  synchronized Set<ObjectId> takeChanged(OwnerMark owner) {
    return changes.take(owner.uid());
  }

  /** Wakes this owner also for changes that a {@link LiveObject} does not show. */
  public void followEveryChange(OwnerMark owner) {
    followingEveryChange.add(owner.uid());
  }

  /**
   * Wakes this subscriber only for objects that are named after this or another such name. Returns
   * a number that changes when they do.
   */
  synchronized long followNamedAfter(String ownerUid, String name) {
    followedNames.computeIfAbsent(ownerUid, unused -> new HashSet<>()).add(name);
    return objects.entrySet().stream()
        .filter(object -> isNamedAfter(object.getKey(), name))
        .mapToLong(object -> object.getValue().version())
        .sum();
  }

  /** As Pods are after their workload, and events after their object. */
  private static boolean isNamedAfter(ObjectId id, String name) {
    if (name.length() > LONGEST_UNCUT_NAME) {
      return id.name().regionMatches(0, name, 0, LONGEST_UNCUT_NAME);
    }
    return id.name().startsWith(name)
        && (id.name().length() == name.length()
            || !Character.isLetterOrDigit(id.name().charAt(name.length())));
  }

  /** Drops an object that was deleted or lost its mark, without waiting for the event. */
  public synchronized void forget(ObjectId id) {
    objects.remove(id);
  }

  /** For the watch on {@link ResourceType#AUTOSCALER}: whether one of them targets the workload. */
  public synchronized boolean scales(ObjectId workload) {
    return scaleTargets.contains(workload);
  }

  void start() {
    background.execute(this::connect);
  }

  /** Why the cached objects cannot be trusted; empty if they can. It waits for the first list. */
  Optional<ApiFailure> lastFailure() {
    firstTry.join();
    synchronized (this) {
      return Optional.ofNullable(lastFailure);
    }
  }

  /**
   * The waker is called when an object of that owner changes, and when the watch fails or recovers.
   */
  void subscribe(String ownerUid, Runnable waker) {
    subscribers.put(ownerUid, waker);
  }

  /** Returns whether nobody is left. */
  synchronized boolean unsubscribe(String ownerUid) {
    changes.take(ownerUid);
    subscribers.remove(ownerUid);
    followingEveryChange.remove(ownerUid);
    followedNames.remove(ownerUid);
    return subscribers.isEmpty();
  }

  synchronized void close() {
    closed = true;
    if (stream != null) {
      stream.cancel();
    }
    wakeAll();
  }

  private void connect() {
    try {
      if (needsList()) {
        list();
      }
      if (!isClosed()) {
        opened(api.stream(watchPath(), this::onEvent));
      }
    } catch (RuntimeException e) {
      failed(e instanceof ApiFailure failure ? failure : ApiFailure.noAnswer(e));
    } finally {
      firstTry.complete(true);
    }
  }

  private void list() {
    Map<ObjectId, LiveObject> listed = new HashMap<>();
    ScaleTargets listedTargets = new ScaleTargets();
    JsonNode page =
        api.forEach(
            selector.path(),
            item -> {
              if (autoscalers) {
                listedTargets.update(type.idOf(item), item, false);
              }
              if (!selector.byOwner() || !OwnerMark.of(item).uid().isEmpty()) {
                listed.put(type.idOf(item), LiveObject.of(type, item, selector.manager()));
              }
            });
    synchronized (this) {
      objects = listed;
      scaleTargets = listedTargets;
      seenVersion = LiveObject.versionOf(page);
      mustList = false;
    }
    // Subscribers that did not wait for the first list must be woken.
    if (firstTry.isDone() || !selector.byOwner()) {
      wakeAll();
    }
  }

  private synchronized void opened(AsyncBody body) {
    stream = body;
    failures = 0;
    if (lastFailure != null) {
      lastFailure = null;
      wakeAll();
    }
    if (closed) {
      body.cancel();
      return;
    }
    // The server ends each stream at its timeout, so one that lasts longer has lost its connection.
    var unused =
        body.done()
            .copy()
            .orTimeout(STREAM_SECONDS + GRACE_SECONDS, TimeUnit.SECONDS)
            .whenComplete(
                (ended, failure) -> {
                  if (!body.done().isDone()) {
                    body.cancel();
                  }
                  if (failure != null && failure.getCause() instanceof LimitPassed passed) {
                    failed(ApiFailure.noAnswer(passed));
                  } else {
                    connectAfter(RECONNECT.first());
                  }
                });
  }

  private synchronized void failed(ApiFailure failure) {
    boolean news = lastFailure == null || !lastFailure.message().equals(failure.message());
    lastFailure = failure;
    mustList = true;
    if (news) {
      wakeAll();
    }
    // Retry slowly after an oversized reply, since each attempt reads up to the limit.
    boolean costly =
        failure.passed(Limit.API_REPLY_BYTES) || failure.passed(Limit.API_LIST_OBJECTS);
    connectAfter(costly ? RETRY_AFTER_OVERSIZED_REPLY : RECONNECT.after(++failures));
  }

  private void connectAfter(Duration delay) {
    if (!isClosed()) {
      CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, background)
          .execute(this::connect);
    }
  }

  private void onEvent(JsonNode event) {
    String what = event.path("type").asText();
    ObjectNode object = (ObjectNode) event.path("object");
    LiveObject live = what.equals("ERROR") || what.equals("BOOKMARK") ? null : liveOf(object);
    synchronized (this) {
      // After an error, such as a version that is too old, the server ends the stream.
      mustList |= what.equals("ERROR");
      seenVersion = Math.max(seenVersion, LiveObject.versionOf(object));
      if (live != null) {
        api.limits().require(Limit.API_LIST_OBJECTS, objects.size(), "a watch");
        boolean gone = what.equals("DELETED");
        if (autoscalers && scaleTargets.update(type.idOf(object), object, gone)) {
          wakeAll();
        }
        update(
            type.idOf(object), live, gone || (selector.byOwner() && live.owner().uid().isEmpty()));
      }
    }
  }

  /** Avoids parsing again a version that is cached already, as after one's own write. */
  private LiveObject liveOf(ObjectNode object) {
    return find(type.idOf(object))
        .filter(known -> known.version() == LiveObject.versionOf(object))
        .orElseGet(() -> LiveObject.of(type, object, selector.manager()));
  }

  private void update(ObjectId id, LiveObject live, boolean gone) {
    LiveObject known = objects.get(id);
    if (known != null && known.version() > live.version()) {
      return;
    }
    departed.remove(id);
    if (gone) {
      objects.remove(id);
      if (live.task() != null) {
        departed.put(id, live);
      }
      if (departed.size() > DEPARTED_KEPT) {
        departed.remove(departed.keySet().iterator().next());
      }
    } else {
      objects.put(id, live);
    }
    if (!selector.byOwner()) {
      subscribers.forEach(
          (uid, waker) -> {
            Set<String> names = followedNames.get(uid);
            if (names == null || names.stream().anyMatch(name -> isNamedAfter(id, name))) {
              waker.run();
            }
          });
      return;
    }
    if (gone
        || known == null
        || !known.sameForSync(live)
        || followingEveryChange.contains(live.owner().uid())) {
      if (gone || !writing.containsKey(id)) {
        changed(id, live.owner());
      }
      if (known != null && !known.owner().is(live.owner())) {
        wake(known.owner());
      }
    }
  }

  private void changed(ObjectId id, OwnerMark owner) {
    if (subscribers.containsKey(owner.uid())) {
      changes.add(owner.uid(), id);
    }
    wake(owner);
  }

  private void wake(OwnerMark owner) {
    Optional.ofNullable(subscribers.get(owner.uid())).ifPresent(Runnable::run);
  }

  private void wakeAll() {
    subscribers.values().forEach(Runnable::run);
  }

  private synchronized String watchPath() {
    return "%s&watch=true&allowWatchBookmarks=true&timeoutSeconds=%s&resourceVersion=%s"
        .formatted(selector.path(), STREAM_SECONDS, seenVersion);
  }

  private synchronized boolean needsList() {
    return mustList && !closed;
  }

  private synchronized boolean isClosed() {
    return closed;
  }
}
