package dev.slipway.testkit;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The one browser of a test run. Playwright's driver ends it when the JVM exits. */
final class Chromium {
  private static @Nullable Browser running;

  private Chromium() {}

  /** Starts it at the first call. Without Chromium on PATH, the test is reported as skipped. */
  static synchronized Browser shared() {
    if (running == null) {
      Path program = Programs.require("chromium", "google-chrome");
      running =
          Playwright.create(
                  new Playwright.CreateOptions()
                      .setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")))
              .chromium()
              .launch(
                  new BrowserType.LaunchOptions()
                      .setExecutablePath(program)
                      // No name resolves, so the browser cannot call its makers.
                      .setArgs(
                          List.of(
                              "--disable-gpu",
                              "--disable-quic",
                              "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")));
    }
    return running;
  }
}
