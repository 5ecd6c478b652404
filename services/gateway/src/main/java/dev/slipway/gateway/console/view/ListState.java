package dev.slipway.gateway.console.view;

import dev.slipway.model.Attention;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** The choices of a list's state filter. */
public enum ListState {
  ANY("Any"),
  NOT_READY("Needs attention"),
  FAILED("Failed"),
  HELD("Held"),
  WAITING("Waiting"),
  SUSPENDED("Suspended"),
  READY("Ready");

  private final String label;

  ListState(String label) {
    this.label = label;
  }

  static Optional<ListState> named(String word) {
    return Arrays.stream(values()).filter(state -> state.word().equals(word)).findFirst();
  }

  static ListState of(Attention attention) {
    return switch (attention) {
      case FAILED -> FAILED;
      case HELD -> HELD;
      case WAITING -> WAITING;
      case SUSPENDED -> SUSPENDED;
      case NONE -> READY;
    };
  }

  public String label() {
    return label;
  }

  /** As a URL has it. */
  public String word() {
    return this == ANY ? "" : name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  Set<Attention> covers() {
    Set<Attention> covered = EnumSet.allOf(Attention.class);
    covered.removeIf(
        attention ->
            switch (this) {
              case ANY -> false;
              case NOT_READY -> attention == Attention.NONE;
              default -> of(attention) != this;
            });
    return covered;
  }
}
