package dev.slipway.reference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compares docs/reference with what the code says. {@code make reference} has it write instead. */
class ReferenceTest {
  enum Page {
    FIELDS,
    COMMANDS,
    REASONS,
    SETTINGS,
    METRICS
  }

  @ParameterizedTest
  @EnumSource(Page.class)
  void thePageSaysWhatTheCodeSays(Page page) throws IOException {
    Path file =
        Checkout.THIS
            .root()
            .resolve("docs/reference")
            .resolve(page.name().toLowerCase(Locale.ROOT) + ".md");
    String generated = generate(page);
    if (Boolean.getBoolean("reference.write")) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, generated);
    }

    assertThat(file)
        .as("%s is stale; run make reference", file)
        .usingCharset(UTF_8)
        .hasContent(generated);
  }

  @Test
  void noMetricIsRegisteredPastItsDeclaration() {
    Pattern registration =
        Pattern.compile(
            "(\\.(counter|timer|gauge|summary)|(Counter|Timer|Gauge|Summary)\\.builder)\\(\\s*\"");

    assertThat(Checkout.THIS.files())
        .filteredOn(file -> file.toString().matches("(libs|services)/.*/src/main/.*\\.java"))
        .as("files that name a meter themselves; declare it in ServiceMetric")
        .isNotEmpty()
        .noneMatch(
            file ->
                Checkout.THIS.read(file).contains("io.micrometer")
                    && registration.matcher(Checkout.THIS.read(file)).find());
  }

  private static String generate(Page page) {
    MarkdownWriter writer = new MarkdownWriter();
    switch (page) {
      case FIELDS -> FieldsPage.write(writer);
      case COMMANDS -> CommandsPage.write(writer);
      case REASONS -> ReasonsPage.write(writer);
      case SETTINGS -> SettingsPage.write(writer);
      case METRICS -> MetricsPage.write(writer);
    }
    return writer.text();
  }
}
