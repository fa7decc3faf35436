from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("gates", "0004_memberships")]

    operations = [
        migrations.AddField(
            model_name="worldimport",
            name="gates_to_capture",
            field=models.BooleanField(db_index=True, default=False),
        ),
    ]
