CREATE TABLE IF NOT EXISTS bookings (slot timestamp PRIMARY KEY, name text, email text CHECK (email LIKE '_%@_%._%'));
