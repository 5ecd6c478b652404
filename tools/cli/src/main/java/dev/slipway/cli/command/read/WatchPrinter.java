package dev.slipway.cli.command.read;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.cli.gateway.ReconnectingWatches;
import dev.slipway.cli.gateway.WatchUpdate;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.printer.ResourceColumns;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.event.WatchEvent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints {@code get --watch}: what exists as one table, then a row for each change. */
final class WatchPrinter {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(250);

  private final UserShell shell;
  private final ResourceColumns columns;
  private final @Nullable OutputFormat format;
  private final String noneMessage;
  private final TextTable table = new TextTable();
  private final List<List<String>> unprinted = new ArrayList<>();
  private boolean anyResource;
  private boolean synced;

  WatchPrinter(
      UserShell shell, ResourceColumns columns, @Nullable OutputFormat format, String noneMessage) {
    this.shell = shell;
    this.columns = columns;
    this.format = format;
    this.noneMessage = noneMessage;
  }

  /** Goes on until it is interrupted. Only a gateway that never answered is an error. */
  void follow(GatewayClient gateway, ApiPath route) throws InterruptedException {
    try (ReconnectingWatches watches = new ReconnectingWatches(gateway, List.of(route))) {
      while (true) {
        watches.next(POLL_TIMEOUT).forEach(this::take);
        if (synced && !unprinted.isEmpty()) {
          shell.out().lines(table.lines(unprinted));
          unprinted.clear();
        }
      }
    }
  }

  private void take(WatchUpdate update) {
    if (update instanceof WatchUpdate.Changed changed) {
      changed(changed.type(), changed.resource());
    } else if (update instanceof WatchUpdate.Lost lost) {
      if (!synced) {
        throw new CommandFailure(lost.why());
      }
      shell.err().line("Lost the gateway; reconnecting.");
    } else if (synced) {
      shell.err().line("Reconnected.");
    } else {
      synced = true;
      if (!anyResource) {
        shell.err().line(noneMessage + " Watching.");
      }
    }
  }

  private void changed(WatchEvent.Type type, Resource resource) {
    if (format != null) {
      shell.out().document(format.writeNext(Json.tree(new WatchEvent(type, resource))));
    } else {
      if (!anyResource) {
        unprinted.add(columns.titles());
      }
      Instant now = Instant.now();
      unprinted.add(
          type == WatchEvent.Type.DELETED
              ? columns.goneRow(resource, now)
              : columns.row(resource, now));
    }
    anyResource = true;
  }
}
