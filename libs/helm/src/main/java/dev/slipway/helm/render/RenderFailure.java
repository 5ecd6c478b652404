package dev.slipway.helm.render;

/** Helm refuses a chart or its values. The message quotes nothing that a lookup found. */
public final class RenderFailure extends RuntimeException {
  RenderFailure(String message) {
    super(message);
  }
}
