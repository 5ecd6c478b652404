package dev.slipway.model;

import com.fasterxml.jackson.core.JsonPointer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A place in a document that is being checked, and where its faults go. */
public final class Field {
  private static final int MOST_FAULTS = 1000;

  private final String path;
  private final JsonPointer pointer;
  private final List<Fault> faults;

  /** A fault at {@code field}, as people write it, which is {@code pointer} in RFC 6901 form. */
  public record Fault(String field, String pointer, String message) {}

  private Field(String path, JsonPointer pointer, List<Fault> faults) {
    this.path = path;
    this.pointer = pointer;
    this.faults = faults;
  }

  public static Field root() {
    return new Field("", JsonPointer.empty(), new ArrayList<>());
  }

  public Field at(String name) {
    return new Field(
        path.isEmpty() ? name : path + "." + name, pointer.appendProperty(name), faults);
  }

  public Field at(int index) {
    return new Field(path + "[" + index + "]", pointer.appendIndex(index), faults);
  }

  public void reject(String message) {
    if (faults.size() < MOST_FAULTS) {
      faults.add(new Fault(path, pointer.toString(), message));
    } else if (!isPastCounting()) {
      faults.add(
          new Fault(
              "",
              "",
              "more than the limit of " + MOST_FAULTS + " faults; the rest are not listed"));
    }
  }

  /** Takes over a fault that was found with this field as the root. */
  public void reject(Fault within) {
    String whole = within.field().isEmpty() ? path : path + "." + within.field();
    new Field(whole, pointer.append(JsonPointer.compile(within.pointer())), faults)
        .reject(within.message());
  }

  /** Whether the document has so many faults that further ones are dropped. */
  public boolean isPastCounting() {
    return faults.size() > MOST_FAULTS;
  }

  public void require(boolean rule, String message) {
    if (!rule) {
      reject(message);
    }
  }

  /** A number that is left out passes. */
  public void within(@Nullable Integer number, int least, int most) {
    require(
        number == null || (number >= least && number <= most),
        "must be from " + least + " to " + most);
  }

  public <T> void each(List<T> items, BiConsumer<T, Field> check) {
    for (int i = 0; i < items.size(); i++) {
      check.accept(items.get(i), at(i));
    }
  }

  /** Every fault of the whole document so far. */
  public List<Fault> faults() {
    return Collections.unmodifiableList(faults);
  }
}
