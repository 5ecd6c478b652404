/** The settings that every service has. */
@NullMarked
package dev.slipway.common.config;

import org.jspecify.annotations.NullMarked;
