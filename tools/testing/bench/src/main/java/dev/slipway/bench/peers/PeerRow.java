package dev.slipway.bench.peers;

import dev.slipway.bench.peers.GitWorkload.Layout;
import java.util.Locale;

/** A piece of work that every tool does, and how many times as fast Slipway is to be. */
enum PeerRow {
  FIRST(Layout.ONE_APPLICATION, 2),
  PLAIN(Layout.PLAIN, 2),
  /** Follows {@link #PLAIN}, whose Applications it restarts with. */
  RESTART(Layout.PLAIN, 2),
  KUSTOMIZE(Layout.KUSTOMIZE, 2),
  HELM(Layout.HELM, 2),
  COMMIT(Layout.PLAIN, 5),
  DRIFT(Layout.PLAIN, 10);

  final Layout layout;
  final int target;

  PeerRow(Layout layout, int target) {
    this.layout = layout;
    this.target = target;
  }

  /** The name for the setting {@code rows}. */
  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The row whose objects this one works on. */
  PeerRow base() {
    return this == RESTART ? PLAIN : this;
  }

  /** Whether it times the creation of its objects, and not a change to one of them. */
  boolean creates() {
    return this != RESTART && this != COMMIT && this != DRIFT;
  }
}
