package dev.slipway.cli.command.read;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.ReconnectingWatches;
import dev.slipway.cli.gateway.WatchUpdate;
import dev.slipway.cli.printer.ListFormat;
import dev.slipway.cli.printer.ResourceTables;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.Attention;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.event.WatchEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Prints {@code get --watch}: what exists as one table for each kind, then a row for each change.
 */
final class WatchPrinter {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(250);

  private final UserShell shell;
  private final ListFormat format;
  private final ResourceTables tables;
  private final boolean onlyNotReady;
  private final String noneMessage;
  private final Set<ApiPath> unlisted = new HashSet<>();
  private final Set<ApiPath> lost = new HashSet<>();
  private boolean anyResource;

  WatchPrinter(
      UserShell shell,
      ListFormat format,
      ResourceTables tables,
      boolean onlyNotReady,
      String noneMessage) {
    this.shell = shell;
    this.format = format;
    this.tables = tables;
    this.onlyNotReady = onlyNotReady;
    this.noneMessage = noneMessage;
  }

  /** Goes on until it is interrupted. Only a gateway that never answered is an error. */
  void follow(GatewayClient gateway, List<ApiPath> routes) throws InterruptedException {
    unlisted.addAll(routes);
    try (ReconnectingWatches watches = new ReconnectingWatches(gateway, routes)) {
      while (true) {
        watches.next(POLL_TIMEOUT).forEach(this::take);
        if (unlisted.isEmpty()) {
          shell.out().lines(tables.takeLines());
        }
      }
    }
  }

  private void take(WatchUpdate update) {
    if (update instanceof WatchUpdate.Changed changed) {
      changed(changed.type(), changed.resource());
    } else if (update instanceof WatchUpdate.Lost outage) {
      if (unlisted.contains(outage.route())) {
        throw new CommandFailure(outage.why());
      }
      if (lost.isEmpty()) {
        shell.err().line("Lost the gateway; reconnecting.");
      }
      lost.add(outage.route());
    } else if (update instanceof WatchUpdate.Synced synced) {
      if (lost.remove(synced.route()) && lost.isEmpty()) {
        shell.err().line("Reconnected.");
      }
      if (unlisted.remove(synced.route()) && unlisted.isEmpty() && !anyResource) {
        shell.err().line(noneMessage + " Watching.");
      }
    }
  }

  private void changed(WatchEvent.Type type, Resource resource) {
    anyResource = true;
    if (format instanceof ListFormat.Data data) {
      // As with kubectl, a template is about the object.
      Object shown = data.format().isTemplate() ? resource : new WatchEvent(type, resource);
      data.format().printNext(shell.out(), Json.tree(shown));
    } else if (format instanceof ListFormat.Names) {
      shell.out().line(ListFormat.Names.of(resource));
    } else if (type == WatchEvent.Type.DELETED && !hasRecovered(resource)) {
      // One that was not being deleted may have recovered while the watch was down.
      tables.addLast(
          resource,
          onlyNotReady && !resource.metadata().deleting() ? "Cleared" : "Gone",
          Instant.now());
    } else {
      tables.add(resource, Instant.now());
    }
  }

  /** A watch reports as deleted whatever has left its filter. */
  private boolean hasRecovered(Resource resource) {
    return onlyNotReady && Attention.of(resource) == Attention.NONE;
  }
}
