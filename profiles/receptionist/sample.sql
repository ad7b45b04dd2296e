INSERT INTO bookings VALUES ('2027-03-02 10:00', 'Sample Patient', 'sample@example.com');
