/** Runs a controller's code with no Kafka and no database. */
@NullMarked
package dev.slipway.testrun;

import org.jspecify.annotations.NullMarked;
