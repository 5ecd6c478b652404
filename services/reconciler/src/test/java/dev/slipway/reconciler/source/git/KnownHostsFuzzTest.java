package dev.slipway.reconciler.source.git;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.fuzz.Fuzz;
import org.junit.jupiter.api.Test;

class KnownHostsFuzzTest {
  private static final String KEY =
      " ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBGsX0fLhLEJH+Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT+NC4v4af5uO5+tKfA+eFivOM1drMV7Oy7ZAaDe/UfU=";

  @Test
  void aTextIsRefusedOrGivesNoKeyForAHostThatItDoesNotName() {
    assertThat(KnownHosts.parse("[a.example]:2222" + KEY).orElseThrow().keysOf("a.example", 2222))
        .hasSize(1);
    Fuzz.of(
            "a.example,[b.example]:2222" + KEY,
            "# a\n@revoked !a,b" + KEY,
            "|1|AAAAAAAAAAAAAAAAAAAAAAAAAAA=|AAAAAAAAAAAAAAAAAAAAAAAAAAA=" + KEY)
        .with("|", "AAAA", "////")
        .check(
            500,
            text ->
                KnownHosts.parse(text)
                    .ifPresent(
                        known ->
                            assertThat(
                                    known.keysOf("stranger.example", 22).isEmpty()
                                        || text.contains("*"))
                                .isTrue()));
  }
}
