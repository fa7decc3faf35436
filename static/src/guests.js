// Gives the site's colours to the pages that other packages draw: the Django admin and Swagger UI.
import "./guests/guests.css";
