package dev.slipway.bench.peers;

import java.util.Locale;

/** A tool, with its defaults or tuned. */
enum PeerTool {
  SLIPWAY("Slipway"),
  FLUX("Flux"),
  FLUX_TUNED("Flux, tuned"),
  ARGOCD("Argo CD"),
  ARGOCD_TUNED("Argo CD, tuned");

  final String title;

  PeerTool(String title) {
    this.title = title;
  }

  /** The name for the setting {@code tools}. */
  String id() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean tuned() {
    return this == FLUX_TUNED || this == ARGOCD_TUNED;
  }

  boolean isArgoCd() {
    return this == ARGOCD || this == ARGOCD_TUNED;
  }
}
