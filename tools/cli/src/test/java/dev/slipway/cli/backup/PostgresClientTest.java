package dev.slipway.cli.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.throwaway.ThrowawayPostgres;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
class PostgresClientTest {
  @AutoClose private final ThrowawayPostgres postgres = ThrowawayPostgres.start();
  private final Map<String, String> login =
      Map.of("PGUSER", postgres.user(), "PGPASSWORD", postgres.password());

  @Test
  void aRestoreChangesNothingUnlessItsDumpArrivesWhole() throws IOException {
    sql(
        """
        create schema gateway;
        create table gateway.chassis_migrations ();
        create table gateway.installation as select 1 as id;
        create sequence gateway.record_sequence;
        create table gateway.resource_state as
          select md5(n::text) as approved_digest from generate_series(1, 50000) n""");
    PostgresClient database = PostgresClient.at(postgres.url(), login, Toolchain.standard());
    var out = new ByteArrayOutputStream();
    List<String> schemas = database.dump(out);
    byte[] dump = out.toByteArray();
    sql("delete from gateway.resource_state where approved_digest <> md5('1')");

    assertThatThrownBy(() -> database.restore(in -> in.write(dump, 0, dump.length / 2), schemas))
        .hasMessageStartingWith("pg_restore failed");
    ByteSource foundDamagedAtItsEnd =
        in -> {
          in.write(dump);
          throw new CommandFailure("damaged");
        };
    assertThatThrownBy(() -> database.restore(foundDamagedAtItsEnd, schemas)).hasMessage("damaged");
    assertThatThrownBy(() -> database.restore(in -> in.write(dump), List.of("another")))
        .hasMessageContainingAll("psql failed", "already exists");
    assertThat(sql("select count(*) from gateway.resource_state")).isEqualTo("1");

    database.restore(in -> in.write(dump), schemas);
    assertThat(sql("select count(*), count(approved_digest) from gateway.resource_state"))
        .isEqualTo("50000|0");
  }

  private String sql(String statement) {
    return new PipedProgram(
            Toolchain.standard().find(Tool.POSTGRES).resolveSibling("psql"), List.of(), login)
        .run("--no-psqlrc", "-At", "--dbname=" + postgres.url(), "--command=" + statement)
        .strip();
  }
}
