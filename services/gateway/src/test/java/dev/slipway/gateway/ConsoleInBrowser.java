package dev.slipway.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.testkit.Console;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A running gateway whose console a test opens in Chromium. A fault in a tab fails the test. */
abstract class ConsoleInBrowser extends GatewayUnderTest {
  private final List<Console> tabs = new ArrayList<>();

  /** A tab that is not signed in. */
  Console newTab() {
    Console tab = new Console(root);
    tabs.add(tab);
    return tab;
  }

  /** A tab on the overview, signed in with this role in the test's namespace alone. */
  Console signInAs(String role) {
    Console tab = newTab();
    tab.signIn(newToken("{name: %s, role: %s}".formatted(role, role)));
    return tab;
  }

  /** The path of a page in the test's namespace, from one such as {@code applications/shop}. */
  String pageOf(String resource) {
    return "/console/namespaces/" + namespace + "/" + resource;
  }

  @AfterEach
  void closeTabs() {
    List<String> faults = tabs.stream().flatMap(tab -> tab.faults().stream()).toList();
    tabs.forEach(Console::close);
    tabs.clear();
    assertThat(faults).isEmpty();
  }
}
