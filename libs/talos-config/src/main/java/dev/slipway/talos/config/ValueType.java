package dev.slipway.talos.config;

import java.util.Map;

/** What Talos expects at one place of a config. */
sealed interface ValueType {
  /** A single value. */
  enum Plain implements ValueType {
    TEXT,
    BOOL,
    INT,
    UINT,
    /** One that Talos parses further, such as a duration, a size or an address. */
    SCALAR,
    /** The value of a flag: text, or a list of texts that repeats the flag. */
    ARG,
    /** Anything: Talos hands it on unread. */
    ANY
  }

  /** Being set to zero, false or empty differs here from being left out. */
  record Settable(ValueType value) implements ValueType {}

  record ListOf(ValueType item) implements ValueType {}

  record MapOf(ValueType value) implements ValueType {}

  /** A mapping with fixed keys, in the order in which Talos writes them. */
  record Section(String name, Map<String, Key> keys) implements ValueType {}

  /**
   * One key of a section.
   *
   * @param always Talos writes it even when it is empty
   * @param replaced a patch replaces its value whole
   */
  record Key(ValueType type, boolean always, boolean replaced) {}

  /** This type, whether or not it is {@link Settable}. */
  default ValueType bare() {
    return this instanceof Settable settable ? settable.value() : this;
  }
}
