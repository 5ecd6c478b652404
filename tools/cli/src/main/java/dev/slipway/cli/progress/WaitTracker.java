package dev.slipway.cli.progress;

import static java.util.stream.Collectors.groupingBy;

import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.WatchUpdate;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.printer.NotReadyCause;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.event.WatchEvent;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Tracks the state of each resource of one wait, from the watches' updates. */
final class WaitTracker {
  private static final WaitState NOT_SEEN =
      new WaitState.Waiting(
          new NotReadyCause("", "Waiting for the gateway to tell of it", null, null));

  private static final class Entry {
    final WaitTarget target;
    ProgressRow row;

    Entry(WaitTarget target, String defaultNamespace) {
      this.target = target;
      this.row =
          new ProgressRow(
              DisplayText.name(target.key(), defaultNamespace), "", NOT_SEEN, Duration.ZERO);
    }

    void see(Resource resource, Duration elapsed) {
      set(DisplayText.phase(resource), target.condition().evaluate(resource, row.state()), elapsed);
    }

    void gone(Duration elapsed) {
      set(Status.DELETED, target.condition().gone(), elapsed);
    }

    private void set(String phase, WaitState state, Duration elapsed) {
      boolean same = phase.equals(row.phase()) && state.equals(row.state());
      if (!same && !row.failed()) {
        row = new ProgressRow(row.name(), phase, state, elapsed);
      }
    }
  }

  private final Map<ResourceKey, Entry> entries = new LinkedHashMap<>();
  private final Map<ApiPath, List<Entry>> byRoute = new HashMap<>();
  private final Map<ApiPath, String> outages = new HashMap<>();

  WaitTracker(List<WaitTarget> resources, String defaultNamespace) {
    resources.forEach(target -> entries.put(target.key(), new Entry(target, defaultNamespace)));
    // One stream for each kind and namespace, however many resources there are.
    entries.values().stream()
        .collect(groupingBy(entry -> ApiPath.listing(entry.target.key())))
        .forEach(
            (list, group) ->
                byRoute.put(
                    group.size() == 1 ? list.at(group.get(0).target.key().name()) : list, group));
  }

  Set<ApiPath> routes() {
    return byRoute.keySet();
  }

  List<ProgressRow> rows() {
    return entries.values().stream().map(entry -> entry.row).toList();
  }

  /** Why the connection to the gateway is down, if it is. */
  Optional<String> outage() {
    return outages.values().stream().findFirst();
  }

  boolean settled() {
    return entries.values().stream().allMatch(entry -> entry.row.reached())
        || entries.values().stream().anyMatch(entry -> entry.row.failed());
  }

  /** Returns the rows that the update concerns. */
  List<ProgressRow> take(WatchUpdate update, Duration elapsed) {
    if (update instanceof WatchUpdate.Changed changed) {
      return changed(changed, elapsed).stream().toList();
    }
    if (update instanceof WatchUpdate.Lost lost) {
      outages.put(lost.route(), lost.why());
      return List.of();
    }
    ApiPath route = ((WatchUpdate.Synced) update).route();
    outages.remove(route);
    List<Entry> missing =
        byRoute.getOrDefault(route, List.of()).stream()
            .filter(entry -> entry.row.state().equals(NOT_SEEN))
            .toList();
    missing.forEach(entry -> entry.gone(elapsed));
    return missing.stream().map(entry -> entry.row).toList();
  }

  private Optional<ProgressRow> changed(WatchUpdate.Changed change, Duration elapsed) {
    Resource resource = change.resource();
    Entry entry = entries.get(resource.key());
    if (entry == null) {
      return Optional.empty();
    }
    if (change.type() == WatchEvent.Type.DELETED
        || !resource.metadata().uid().equals(entry.target.uid())) {
      entry.gone(elapsed);
    } else {
      entry.see(resource, elapsed);
    }
    return Optional.of(entry.row);
  }
}
