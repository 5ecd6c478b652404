package dev.slipway.cli.client;

import dev.slipway.cli.CommandFailure;
import dev.slipway.cli.gateway.Gateway;
import dev.slipway.cli.gateway.Route;
import dev.slipway.cli.gateway.Signal;
import dev.slipway.cli.gateway.Watches;
import dev.slipway.cli.show.Columns;
import dev.slipway.cli.show.Format;
import dev.slipway.cli.terminal.Shell;
import dev.slipway.cli.terminal.Table;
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
  private static final Duration PATIENCE = Duration.ofMillis(250);

  private final Shell shell;
  private final Columns columns;
  private final @Nullable Format format;
  private final String noneMessage;
  private final Table table = new Table();
  private final List<List<String>> unprinted = new ArrayList<>();
  private boolean anyResource;
  private boolean synced;

  WatchPrinter(Shell shell, Columns columns, @Nullable Format format, String noneMessage) {
    this.shell = shell;
    this.columns = columns;
    this.format = format;
    this.noneMessage = noneMessage;
  }

  /** Goes on until it is interrupted. Only a gateway that never answered is an error. */
  void follow(Gateway gateway, Route route) throws InterruptedException {
    try (Watches watches = new Watches(gateway, List.of(route))) {
      while (true) {
        watches.next(PATIENCE).forEach(this::take);
        if (synced && !unprinted.isEmpty()) {
          shell.out().lines(table.lines(unprinted));
          unprinted.clear();
        }
      }
    }
  }

  private void take(Signal signal) {
    if (signal instanceof Signal.Changed changed) {
      changed(changed.type(), changed.resource());
    } else if (signal instanceof Signal.Lost lost) {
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
