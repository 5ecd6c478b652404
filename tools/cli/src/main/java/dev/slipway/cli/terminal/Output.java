package dev.slipway.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.cli.failure.CommandFailure;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Standard output or standard error. Only {@link #control} lets control characters through. */
public final class Output {
  private final OutputStream stream;

  /** The output takes no more: its reader has gone, or its disk is full. */
  public static final class Closed extends CommandFailure {
    private Closed(IOException cause) {
      super("cannot write the output: " + cause.getMessage());
    }

    /** As after {@code | head}, where the user expects no message. */
    public boolean readerHasGone() {
      return String.valueOf(getMessage()).endsWith("Broken pipe");
    }
  }

  public Output(OutputStream stream) {
    this.stream = stream;
  }

  public void line(String text) {
    lines(List.of(text));
  }

  public void lines(List<String> lines) {
    StringBuilder text = new StringBuilder();
    lines.forEach(line -> text.append(Printable.line(line)).append('\n'));
    control(text.toString());
  }

  /** A whole JSON or YAML text. */
  public void document(String text) {
    text(text.endsWith("\n") ? text : text + "\n");
  }

  /** With no line break added. */
  public void text(String text) {
    control(Printable.text(text.replace("\r\n", "\n")));
  }

  /** Writes escape sequences as they are. The caller has made the text between them printable. */
  public synchronized void control(String text) {
    try {
      stream.write(text.getBytes(UTF_8));
      stream.flush();
    } catch (IOException e) {
      throw new Closed(e);
    }
  }
}
