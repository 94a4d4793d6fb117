-- Gives the farm's role the password in the environment. The image does that only for a new volume.
-- Run through the Unix socket, this needs no old password.
\set ON_ERROR_STOP on
\getenv password POSTGRES_PASSWORD
SET log_min_error_statement = panic;
ALTER ROLE smfarm PASSWORD :'password';
