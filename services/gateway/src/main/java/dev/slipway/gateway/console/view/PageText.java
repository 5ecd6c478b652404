package dev.slipway.gateway.console.view;

import io.quarkus.qute.TemplateExtension;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Formats values for the console's pages. */
public final class PageText {
  static final String NOTHING = "–";

  private static final Pattern HASH = Pattern.compile("(sha256:)?[0-9a-f]{40,64}");
  private static final int HASH_SHOWN = 12;
  private static final MathContext DIGITS_SHOWN = new MathContext(3);
  private static final DateTimeFormatter MOMENT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss 'UTC'").withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("HH:mm:ss").withZone(ZoneOffset.UTC);

  private PageText() {}

  @TemplateExtension
  static String moment(Instant time) {
    return MOMENT.format(time);
  }

  @TemplateExtension
  static String count(Integer number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String clock(Instant time) {
    return CLOCK.format(time);
  }

  static String number(@Nullable Double value) {
    return value == null || !Double.isFinite(value)
        ? NOTHING
        : BigDecimal.valueOf(value).round(DIGITS_SHOWN).stripTrailingZeros().toPlainString();
  }

  /** Shortens a commit id or a digest, and leaves any other text as it is. */
  static String revision(@Nullable String text) {
    if (text == null) {
      return NOTHING;
    }
    return HASH.matcher(text).matches()
        ? text.substring(0, text.indexOf(':') + 1 + HASH_SHOWN)
        : text;
  }
}
